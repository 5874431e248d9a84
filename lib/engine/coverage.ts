import type { Step } from '../history/step.ts';
import { clientOf, userOf } from '../model/actor.ts';
import { lacksNote, type Recording } from '../model/note.ts';
import { succeeded, type Write } from '../model/write.ts';
import type { WriteType } from '../model/write-type.ts';
import { classify } from '../patch/classify.ts';

export interface WriteCount {
  group: string;
  resource: string;
  user: string;
  client: string;
  type: WriteType;
  writes: number;
  /** Those that changed an object without the log showing how. */
  withoutBodies: number;
  /** Those of them that the record policy noted. Absent if there are none. */
  recorded?: number;
  /** When the last of them with a note was made, and the last that the policy would have noted had it been in force. */
  notedAt?: string;
  unnotedAt?: string;
}

/** The gaps in one kind's histories that hold a server-side apply. */
export interface UnloggedApplies {
  group: string;
  resource: string;
  /** One of them: Pulumi names a field manager for each object. */
  manager: string;
  count: number;
}

/** What was seen, and what could not be checked. */
export interface Coverage {
  counts: WriteCount[];
  /** Writes that showed that the log lacks one before them. */
  gaps: number;
  unloggedApplies?: UnloggedApplies[];
  /** Writes that came after their place in a history had been closed. */
  tooLate: number;
}

/** Whether a write lacks bodies, and `recorded` if a whole note stands in for them. */
export type Lack = boolean | 'recorded';

/** Deletions, bindings and evictions answer with a Status at any audit level, and a refusal changes nothing. */
export function lackOf(write: Write): Lack {
  const { verb, subresource, response, request, watched, note, dryRun } = write;
  if (!succeeded(write) || dryRun || (watched && !note)) return false;
  if (verb.startsWith('delete') || (verb === 'create' && subresource) || (response && request !== undefined))
    return false;
  return note && !note.flaw ? 'recorded' : true;
}

/** Whether it stands for one request of the audit log, and not for a version that only a watch saw. */
export const isCounted = ({ implied, watched, auditID }: Write): boolean =>
  !implied && !(watched && /^(watch|listed)-/.test(auditID));

/** How a write was counted. A history keeps it, so that auditing the write again reports only the difference. */
export type Reported = [type: WriteType, withoutBodies: Lack, afterGap: boolean | UnloggedApplies['manager']];

export const reportOf = ({ write, classification, afterGap, unloggedApplier }: Step): Reported => [
  classification.type,
  // A watched version that took its actor from the log is not counted. This tells a store when that actor changes.
  lackOf(write) || (write.watched !== undefined && !isCounted(write) && write.user !== ''),
  unloggedApplier || afterGap,
];

export function countOf(write: Write, type: WriteType, lack = lackOf(write)): WriteCount {
  const { group, resource } = write.object;
  return {
    group,
    resource,
    user: userOf(write),
    client: clientOf(write),
    type,
    writes: 1,
    withoutBodies: Number(lack !== false),
    recorded: lack === 'recorded' ? 1 : undefined,
    notedAt: lack && write.note ? write.time : undefined,
    unnotedAt: lack && lacksNote(write) ? write.time : undefined,
  };
}

const later = (a: string | undefined, b: string | undefined): string | undefined => (a && (!b || a > b) ? a : b);

/** What the record policy did for one kind. Nothing, if it never noted a write. */
export function recordingOf(counts: WriteCount[]): Recording {
  const last = (of: 'notedAt' | 'unnotedAt'): string | undefined =>
    counts.map((count) => count[of]).reduce(later, undefined);
  const [notedAt, unnotedAt = ''] = [last('notedAt'), last('unnotedAt')];
  if (!notedAt) return {};
  const recorded = counts.reduce((sum, count) => sum + (count.recorded ?? 0), 0);
  return { recorded: Math.max(0, recorded), ...(unnotedAt > notedAt && { recordingStoppedAfter: notedAt }) };
}

export class CoverageTally {
  readonly #counts = new Map<string, WriteCount>();
  readonly #unlogged = new Map<string, UnloggedApplies>();
  #gaps = 0;
  #tooLate = 0;

  add({ counts, gaps, tooLate, unloggedApplies = [] }: Coverage): void {
    for (const applies of unloggedApplies) this.#countUnlogged(applies);
    for (const count of counts) this.count(count);
    this.#gaps += gaps;
    this.#tooLate += tooLate;
  }

  /** With `sign` -1 it takes back what an earlier audit counted. */
  addWrite(write: Write, [type, lack, afterGap]: Reported, sign = 1): void {
    const { group, resource } = write.object;
    if (afterGap) this.#gaps += sign;
    if (afterGap && afterGap !== true) this.#countUnlogged({ group, resource, manager: afterGap, count: sign });
    if (isCounted(write)) this.count(countOf(write, type, lack), sign);
  }

  #countUnlogged(applies: UnloggedApplies): void {
    const key = `${applies.group} ${applies.resource}`;
    const known = this.#unlogged.get(key);
    this.#unlogged.set(key, known ? { ...known, count: known.count + applies.count } : applies);
  }

  count(count: WriteCount, sign = 1): void {
    const key = [count.group, count.resource, count.type, count.client, count.user].join(' ');
    let total = this.#counts.get(key);
    if (!total) {
      total = { ...count, writes: 0, withoutBodies: 0, recorded: undefined };
      this.#counts.set(key, total);
    }
    total.writes += sign * count.writes;
    total.withoutBodies += sign * count.withoutBodies;
    if (count.recorded) total.recorded = (total.recorded ?? 0) + sign * count.recorded || undefined;
    total.notedAt = later(total.notedAt, count.notedAt);
    total.unnotedAt = later(total.unnotedAt, count.unnotedAt);
  }

  /** A write that no rule looks at misses no body. */
  addUnaudited(write: Write): void {
    this.count(countOf(write, classify(write).type, false));
  }

  total(): Coverage {
    const counts = [...this.#counts.values()].filter(
      ({ writes, withoutBodies, recorded }) => writes !== 0 || withoutBodies !== 0 || recorded,
    );
    const unloggedApplies = [...this.#unlogged.values()].filter(({ count }) => count !== 0);
    return { counts, gaps: this.#gaps, tooLate: this.#tooLate, ...(unloggedApplies.length > 0 && { unloggedApplies }) };
  }
}
