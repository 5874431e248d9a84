// These settings are the whole process's, so commands make them and the library leaves them alone.
import { setFlagsFromString } from 'node:v8';

/** Every thread compiles the hot code for itself, and inlining costs seconds more than it saves. */
const NO_INLINING = '--no-turbo-inlining';

/** A scan ends before optimising what is only warm has paid off. The flag changed its name after Node 20. */
const ONLY_HOT_CODE = process.versions.node.startsWith('20.')
  ? '--interrupt-budget=400000'
  : '--invocation-count-for-turbofan=20000';

/** Left to itself, the engine lets a busy heap grow to four times what is alive in it. */
const heapGrowth = (percent: number): string => `--heap-growing-percent=${percent}`;

/** A scan has up to four heaps, and little is alive in each, so collecting often is cheap. */
export function tuneForAuditing(): void {
  for (const flag of [NO_INLINING, ONLY_HOT_CODE, heapGrowth(50)]) setFlagsFromString(flag);
}

export function tuneForServing(): void {
  for (const flag of [NO_INLINING, heapGrowth(100)]) setFlagsFromString(flag);
}
