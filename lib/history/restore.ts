// A resourceVersion that is lower than one logged before it means that a clock is off, or that etcd was restored.

import type { Write } from '../model/write.ts';
import { preconditionOf } from './request.ts';
import { compareResourceVersions, resourceVersionIn } from './version.ts';

/** A write in its place in a history. */
export interface Placed extends Write {
  /** The first since the object went back to an earlier state. */
  afterRestore?: true;
}

/** Clocks that are kept in step differ by less. A restore, during which no write succeeds, takes longer. */
export const MOST_CLOCK_ERROR_MS = 60_000;

/** Whether `write` came after `higher`, which has the next higher resourceVersion. `lastAt` is the success before it. */
export function isAfterRestore(write: Write, higher: Write, lastAt: string): boolean {
  const version = resourceVersionIn(write.response) ?? '';
  const lock = higher.uid === write.uid ? preconditionOf(higher) : undefined;
  // A lock names the version that it replaced, so none came between the two.
  if (lock) return compareResourceVersions(lock, version) < 0 || (lock !== version && followsOutage(write, lastAt));
  return followsOutage(write, lastAt) && !bearsStampOf(higher, write);
}

const followsOutage = ({ receivedAt, time }: Write, lastAt: string): boolean =>
  Date.parse(receivedAt ?? time) - Date.parse(lastAt) >= MOST_CLOCK_ERROR_MS;

/** A version that holds a time from its own future got it from a server whose clock is ahead. */
const bearsStampOf = ({ managedFields = [] }: Write, { time, receivedAt = time }: Write): boolean =>
  [time, receivedAt].some((at) => managedFields.some((entry) => `${entry.time}`.startsWith(at.slice(0, 19))));
