import { asVictim } from '../history/author.ts';
import { Authorship } from '../history/authorship.ts';
import { leavesOf } from '../history/diff.ts';
import { Namesakes } from '../history/namesakes.ts';
import { compareResourceVersions, resourceVersionIn, uidIn } from '../history/version.ts';
import { formatPath, type Path } from '../json/path.ts';
import type { Json } from '../json/value.ts';
import { withRepairs } from '../judge/memory.ts';
import type { Victim } from '../model/party-schema.ts';
import type { Settings } from '../model/settings.ts';
import type { Write } from '../model/write.ts';
import { Auditor, type Checkpoint } from './auditor.ts';
import { loadCheckpoint } from './stored-checkpoint.ts';
import { EMPTY_HISTORY, type StoredHistory, windowOf } from './stored-history.ts';
import { Window } from './window.ts';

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

/** The last version known at a moment, or at all, with the author of each field. Of namesakes it takes the first. */
export function blame(
  history: readonly Write[] | StoredHistory,
  settings: Settings,
  at: Moment = {},
): Blame | undefined {
  const [stored, writes] =
    'format' in history ? [history, windowOf(history)] : [EMPTY_HISTORY, new Namesakes().split(history).get(0) ?? []];
  const { checkpoint, closedUntil } = stored;
  const isLater = (time: string, version: Json | undefined): boolean =>
    (at.time !== undefined && Date.parse(time) > at.time.getTime()) ||
    compareResourceVersions(resourceVersionIn(version) ?? '', at.resourceVersion ?? '') > 0;
  if (checkpoint && isLater(closedUntil, checkpoint.version?.object)) return undefined;

  const auditor = new Auditor(settings, checkpoint && loadCheckpoint(checkpoint));
  let now: Pick<Checkpoint, 'state' | 'memory'> = auditor.checkpoint();
  let alive = now;
  for (const step of new Window(auditor, stored).add(writes).close().steps) {
    if (isLater(step.write.time, step.write.response)) break;
    now = step;
    if (now.state.version) alive = now;
  }
  const [{ version, ledger, mutator }, [sample]] = [alive.state, writes];
  if (!version || !sample) return undefined;

  const authorship = withRepairs(new Authorship(ledger, version), alive.memory);
  const fields = leavesOf(sample.object, version.object, authorship.managed).map(({ path, after: value = null }) => {
    const mark = authorship.markOf(path);
    const { author } = authorship.unmasked(path, mark, value, mutator);
    return { path: formatPath(path), segments: path, value, author: asVictim(author), time: mark.time };
  });
  const [uid, resourceVersion] = [uidIn(version.object), resourceVersionIn(version.object)];
  return { uid, resourceVersion, deleted: !now.state.version, outdated: version.doubt !== undefined, fields };
}
