// These settings are the whole process's, so commands make them and the library leaves them alone.
import { setFlagsFromString } from 'node:v8';

/**
 * Every thread compiles the hot code for itself. With inlining that costs seconds more than it saves, and so does
 * compiling what is only warm, which newer engines leave to a cheaper compiler.
 */
export function tuneForAuditing(): void {
  setFlagsFromString('--no-turbo-inlining');
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=400000');
}

/** Left to itself, the engine lets a busy heap grow to four times what is alive in it. */
export function tuneForServing(): void {
  tuneForAuditing();
  setFlagsFromString('--heap-growing-percent=100');
}
