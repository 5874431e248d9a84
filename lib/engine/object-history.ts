import { Namesakes } from '../history/namesakes.ts';
import { writeKey } from '../history/order.ts';
import { byHistory } from '../kubernetes/relevance.ts';
import type { Finding } from '../model/finding.ts';
import type { Settings } from '../model/settings.ts';
import type { Place, Write } from '../model/write.ts';
import { auditorOf } from './audit-object.ts';
import { worstFirst } from './order.ts';
import { isInTimeline, linkedTo, timelineEntryOf } from './timeline.ts';
import type { ShownVerdict, TimelineEntry } from './timeline-entry.ts';
import { evaluate } from './window.ts';

/** `is` is absent where the store kept no reason. */
export type HistoryVerdict = Omit<ShownVerdict, 'is'> & Partial<ShownVerdict>;
export type HistoryEntry = Omit<TimelineEntry, 'verdicts'> & { verdicts: HistoryVerdict[] };

/** All that happened to one object. */
export interface ObjectHistory extends Place {
  /** Oldest first. */
  writes: HistoryEntry[];
  /** Worst first. */
  findings: Finding[];
  /** Of a terminating Namespace or CRD, from a log: the objects in it that are terminating too. */
  waitsFor?: ObjectHistory[];
}

/** From the writes to one name, in any order and with repeats. Objects that had it at once are told one after another. */
export function historyOfWrites(place: Place, writes: Write[], settings: Settings): ObjectHistory {
  const entries: TimelineEntry[] = [];
  const findings: Finding[][] = [];
  for (const [namesake, own] of new Namesakes().split(writes)) {
    const auditor = auditorOf(namesake, settings);
    for (const step of evaluate(auditor, own).filter(isInTimeline)) {
      entries.push(timelineEntryOf(step, writeKey(step.write), { changes: Infinity, verdicts: Infinity }));
    }
    findings.push(auditor.findings());
  }
  return historyOfEntries(place, entries, findings.flat());
}

/** With the histories of those of its contents that hold up its deletion. */
export function withContents(history: ObjectHistory, contents: Write[], settings: Settings): ObjectHistory {
  if (!isHeld(history)) return history;
  const waitsFor = [...byHistory(contents).values()]
    .map((own) => historyOfWrites(own[0], own, settings))
    .filter(isHeld);
  return waitsFor.length > 0 ? { ...history, waitsFor } : history;
}

function isHeld({ writes }: ObjectHistory): boolean {
  const last = writes.findLast(({ outcome }) => outcome !== 'refused');
  return last?.heldBy !== undefined && last.outcome !== 'deleted';
}

/** From its timeline, oldest first, and the findings that hold now. */
export function historyOfEntries(place: Place, entries: TimelineEntry[], findings: Finding[]): ObjectHistory {
  const writes = entries
    .map((entry) => linkedTo(findings, entry))
    .map((entry) => ({ ...entry, verdicts: entry.verdicts ?? withoutReasons(entry) }));
  return { cluster: place.cluster, object: place.object, writes, findings: findings.toSorted(worstFirst) };
}

/** An entry that release 0.1.0 stored knows what was lost, and not why. */
function withoutReasons({ changes, lossCount }: TimelineEntry): HistoryVerdict[] {
  return changes.slice(0, lossCount).map(({ path, author = {}, before, after }) => ({
    path,
    victim: author,
    kind: after === undefined ? 'removed' : before === undefined ? 'resurrected' : 'reverted',
    reason: 'An earlier release stored this write, and kept no reason.',
  }));
}
