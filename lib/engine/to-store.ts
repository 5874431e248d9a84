import { randomUUID } from 'node:crypto';
import { pack } from '../history/packing.ts';
import type { Bases } from '../model/bases.ts';
import type { Bookmark, Pass, Portion } from './pass.ts';
import type { Recount } from './recount.ts';
import {
  type Addition,
  EMPTY_HISTORY,
  type HistoryPart,
  type SegmentChanges,
  type StoredHistory,
  withAdditions,
} from './stored-history.ts';

/** What a pass leaves for a store to write. `parts` are the segments that it reopened, and then the history. */
export function toStore(
  parts: StoredHistory[],
  { folded, hasDiscarded, open }: Pass,
  recount: Recount,
  facts: Pick<Addition, 'findings' | 'backlog'>,
  resumed: Bookmark | undefined,
): { history: StoredHistory; part: HistoryPart; segments: SegmentChanges; bases: Bases } {
  const known = parts.at(-1) as StoredHistory;
  const basesOf = ({ start }: Portion): Bases => ({ response: start.checkpoint?.version?.object });
  const reportedOf = ({ writes }: Portion): Addition['reported'] => writes.map((write) => recount.of(write).is ?? null);
  let previous = hasDiscarded ? undefined : parts[0]?.previous;
  const added = folded.map((portion) => {
    const window = pack(portion.writes, basesOf(portion)).packed;
    const json = JSON.stringify(historyOf(portion, { previous, window, reported: reportedOf(portion) }));
    previous = { id: randomUUID(), size: json.length };
    return { id: previous.id, json };
  });
  const { packed, bases } = pack(open.writes, resumed?.bases ?? basesOf(open));
  const addition = { window: packed, reported: reportedOf(open), ...facts };
  const history = resumed
    ? withAdditions(known, [addition])
    : historyOf(open, { keptIds: known.keptIds, previous, ...addition });
  const part = { json: JSON.stringify(resumed ? addition : history), isWhole: !resumed };
  return {
    history,
    part,
    segments: { added, replaced: parts.slice(1).flatMap((one) => one.previous?.id ?? []) },
    bases,
  };
}

const historyOf = ({ start }: Portion, rest: Partial<StoredHistory>): StoredHistory =>
  Object.assign({}, EMPTY_HISTORY, start, rest);
