import { setFlagsFromString } from 'node:v8';

/**
 * For a process that exists to run one scan: the setting is the whole process's, so `scan` itself leaves it alone.
 * Every thread compiles the hot code for itself, and with inlining that costs seconds more than it ever saves.
 */
export function tuneForScanning(): void {
  setFlagsFromString('--no-turbo-inlining');
}
