// These settings are the whole process's, so commands make them and the library leaves them alone.
import { setFlagsFromString } from 'node:v8';

/**
 * Every thread compiles the hot code for itself. Inlining costs seconds more than it saves, and so does optimising
 * what is only warm. The flag for that changed its name after Node 20.
 */
function compileLess(): void {
  setFlagsFromString('--no-turbo-inlining');
  const isNode20 = process.versions.node.startsWith('20.');
  setFlagsFromString(isNode20 ? '--interrupt-budget=400000' : '--invocation-count-for-turbofan=20000');
}

/** Left to itself, the engine lets a busy heap grow to four times what is alive in it. */
function limitHeapGrowth(percent: number): void {
  setFlagsFromString(`--heap-growing-percent=${percent}`);
}

/** A scan has up to four heaps, and little is alive in each, so collecting often is cheap. */
export function tuneForAuditing(): void {
  compileLess();
  limitHeapGrowth(50);
}

export function tuneForServing(): void {
  compileLess();
  limitHeapGrowth(100);
}
