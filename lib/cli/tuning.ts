import { setFlagsFromString } from 'node:v8';

/**
 * The setting is the whole process's, so commands make it and the library leaves it alone. Every thread compiles the
 * hot code for itself, and with inlining that costs seconds more than it saves.
 */
export function tuneForAuditing(): void {
  setFlagsFromString('--no-turbo-inlining');
}
