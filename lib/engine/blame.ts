import { asVictim } from '../history/author.ts';
import { Authorship } from '../history/authorship.ts';
import { leavesOf } from '../history/diff.ts';
import { distinct, inServerOrder } from '../history/order.ts';
import { replay } from '../history/replay.ts';
import { EMPTY_STATE } from '../history/state.ts';
import { compareResourceVersions, resourceVersionIn, uidIn } from '../history/version.ts';
import { formatPath, type Path } from '../json/path.ts';
import type { Json } from '../json/value.ts';
import { judge } from '../judge/judge.ts';
import { EMPTY_MEMORY, withRepairs } from '../judge/memory.ts';
import type { Victim } from '../model/party-schema.ts';
import type { Settings } from '../model/settings.ts';
import type { Write } from '../model/write.ts';
import { loadCheckpoint } from './stored-checkpoint.ts';
import { type StoredHistory, windowOf } from './stored-history.ts';

export interface BlamedField {
  path: string;
  /** The path's steps, spelled as in managedFields. */
  segments: Path;
  value: Json;
  /** Empty when neither the log nor managedFields tell. */
  author: Victim;
  /** Absent when it was set before the log began. */
  time?: string;
}

export interface Blame {
  uid?: string;
  resourceVersion?: string;
  /** The object was deleted after this version. */
  deleted: boolean;
  /** A later write changed the object without the log showing how. */
  outdated: boolean;
  fields: BlamedField[];
}

export interface Moment {
  time?: Date;
  resourceVersion?: string;
}

/** The last version known at a moment, or at all, with the author of each field. Nothing if none is. */
export function blame(
  history: readonly Write[] | StoredHistory,
  settings: Settings,
  at: Moment = {},
): Blame | undefined {
  const stored = 'format' in history ? history : undefined;
  const writes = inServerOrder(distinct(stored ? windowOf(stored) : (history as Write[])), stored?.boundary);
  const checkpoint = stored?.checkpoint;
  const isLater = (time: string, version: Json | undefined): boolean =>
    (at.time !== undefined && Date.parse(time) > at.time.getTime()) ||
    compareResourceVersions(resourceVersionIn(version) ?? '', at.resourceVersion ?? '') > 0;
  if (stored && checkpoint && isLater(stored.closedUntil, checkpoint.version?.object)) return undefined;
  const end = writes.findIndex(({ time, response }) => isLater(time, response));
  const due = end < 0 ? writes : writes.slice(0, end);

  let now = { state: EMPTY_STATE, memory: EMPTY_MEMORY, ...(checkpoint && loadCheckpoint(checkpoint)) };
  let alive = now;
  for (const write of due) {
    now = judge(replay(now.state, write, settings, true), now.memory);
    if (now.state.version) alive = now;
  }
  const { version, ledger, mutator } = alive.state;
  const [sample] = writes;
  if (!version || !sample) return undefined;

  const authorship = withRepairs(new Authorship(ledger, version), alive.memory);
  const fields = leavesOf(sample.object, version.object, authorship.managed).map(({ path, after: value = null }) => {
    const mark = authorship.markOf(path);
    const { author } = authorship.unmasked(path, mark, value, mutator);
    return { path: formatPath(path), segments: path, value, author: asVictim(author), time: mark.time };
  });
  return {
    uid: uidIn(version.object),
    resourceVersion: resourceVersionIn(version.object),
    deleted: !now.state.version,
    outdated: version.doubt !== undefined,
    fields,
  };
}
