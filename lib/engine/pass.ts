// One pass over a stored history and its new writes: from its checkpoint, or from where the pass before it ended.

import { isAbove } from '../history/order.ts';
import type { Bases } from '../model/bases.ts';
import type { Settings } from '../model/settings.ts';
import type { Write } from '../model/write.ts';
import { type AuditedStep, Auditor, type Checkpoint } from './auditor.ts';
import { loadCheckpoint, saveCheckpoint } from './stored-checkpoint.ts';
import { type Start, type StoredHistory, windowOf } from './stored-history.ts';
import { type Cutoff, Window } from './window.ts';

/** The end of a history's window. A host that keeps it in memory saves the next pass from auditing that window again. */
export interface Bookmark {
  history: StoredHistory;
  settings: Settings;
  checkpoint: Checkpoint;
  cutoff: Cutoff;
  bases: Bases;
  /** The history's length as JSON. */
  size: number;
}

/** Writes that follow a checkpoint, by time. */
export interface Portion {
  start: Start;
  writes: Write[];
}

export interface Pass {
  /** It has closed every write. */
  window: Window;
  /** The stored writes that were audited again, by time within each segment. */
  again: Write[];
  /** Those and the new ones, by time. */
  writes: Write[];
  steps: AuditedStep[];
  /** What went into the checkpoint and is to be kept for late events, oldest first. */
  folded: Portion[];
  /** Some went into it, before those, that no late event may reach. */
  hasDiscarded: boolean;
  /** The new window or, after a bookmark, what was added to it. */
  open: Portion;
}

/** A late event has its whole segment audited again, and each segment costs a checkpoint. */
const SEGMENT_WRITES = 256;

export const capacityOf = ({ minWrites, maxWrites }: Settings['history']): number => Math.max(maxWrites, minWrites);

/** Whether the writes only join the end of the window, as nearly all do. */
export function canResume({ history, settings, cutoff }: Bookmark, writes: Write[]): boolean {
  return (
    history.reported.length + writes.length <= capacityOf(settings.history) &&
    writes.every((write) => !write.watched && write.time > cutoff.closedUntil && isAbove(write, cutoff.boundary))
  );
}

/** `parts` are the history's last segments, oldest first, and then the history. Without a `bookmark` it reads them all. */
export function passOver(parts: StoredHistory[], added: Write[], settings: Settings, bookmark?: Bookmark): Pass {
  const { checkpoint, closedUntil, boundary } = parts[0] as StoredHistory;
  let start: Start = { checkpoint, closedUntil, boundary };
  const keptId = (id: string): string => parts.at(-1)?.keptIds?.[id] ?? id;
  const auditor = new Auditor(settings, bookmark?.checkpoint ?? (checkpoint && loadCheckpoint(checkpoint)), keptId);
  const again = bookmark ? [] : parts.flatMap(windowOf);
  const window = new Window(auditor, bookmark?.cutoff ?? start).add(again.concat(added));
  const writes = window.open;

  const { lateHours, lateWrites } = settings.history;
  const steps: AuditedStep[][] = [];
  const folded: Portion[] = [];
  let hasDiscarded = false;
  for (let left = bookmark ? 0 : countToFold(window, settings.history); left > 0; ) {
    const discarded = lateHours === 0 || lateWrites === 0 ? left : left - lateWrites - SEGMENT_WRITES;
    const kept = left < 2 * SEGMENT_WRITES ? left : window.countAtPause(SEGMENT_WRITES / 2, SEGMENT_WRITES);
    const closed = window.close(discarded > 0 ? discarded : kept);
    steps.push([...closed.steps]);
    if (discarded > 0) hasDiscarded = true;
    else folded.push({ start, writes: closed.writes });
    start = { checkpoint: saveCheckpoint(auditor.checkpoint()), ...window.cutoff };
    left -= closed.writes.length;
  }
  const open = { start, writes: window.open };
  steps.push([...window.close().steps]);
  return { window, again, writes, steps: steps.flat(), folded, hasDiscarded, open };
}

/** How many of the window's oldest writes go into the checkpoint. Many go at once, so that it moves only now and then. */
function countToFold(window: Window, history: Settings['history']): number {
  const { minWrites, minutes, maxWrites } = history;
  const { open } = window;
  const spare = open.length - minWrites;
  if (spare <= 0) return 0;
  const since = Date.parse(open.at(-1)?.time ?? '') - minutes * 60_000;
  const older = open.findIndex(({ time }) => Date.parse(time) >= since);
  const over = open.length - capacityOf(history);
  const least = over > 0 ? Math.min(over + Math.floor(maxWrites / 2), spare) : 0;
  const most = Math.min(Math.max(older, least && least + Math.floor(maxWrites / 8)), spare);
  const count = least === 0 && most < open.length / 3 ? 0 : window.countAtPause(least, most);
  // The checkpoint closes at a time, so it must take all the writes of that instant or none.
  return open.findIndex(({ time }) => time === open[count]?.time);
}
