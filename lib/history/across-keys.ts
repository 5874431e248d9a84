// Hashes under two keys, or made by two releases, differ whether or not their values do.

import { groupBy } from '../json/group-by.ts';
import { type Change, valueAt } from '../json/path.ts';
import { managerOf } from '../model/actor.ts';
import { isRedacted, withoutHashes } from '../redact/hashes.ts';
import { NOBODY_KNOWN } from './author.ts';
import type { Mark } from './ledger.ts';
import type { Request } from './request.ts';
import type { Passage } from './step.ts';

/** That a field has gone is sure. */
export const restsOnHashes = ({ path, before, after }: Change): boolean =>
  isRedacted(before === undefined || after === undefined ? [...path] : [...path, before, after]);

/**
 * The new marks of changes that may be none. Each value keeps its author, unless the write shows that it set the value.
 * An entry or key with a hash in its name has gone and come: it keeps the author of the one that it is named like.
 */
export function marksAcrossKeys(changes: Change[], request: Request, passage: Passage): [Change, Mark][] {
  if (changes.length === 0) return [];
  const { earlier, managed } = passage;
  const likeness = ({ path }: Change): string => withoutHashes(`${path}`);
  const removals = changes.filter(({ after }) => after === undefined);
  const gone = groupBy(removals, likeness);
  const manager = managerOf(request.write);
  const sent = request.write.request;
  const isSent = ({ path }: Change): boolean =>
    Array.isArray(sent) ? request.setsWhole(path) : valueAt(sent, path) !== undefined;
  const isSet = (change: Change): boolean =>
    managed.entries.length > 0
      ? managed.ownersOf(change.path).some((owner) => owner.manager === manager)
      : isSent(change) && !request.carries(change);

  return changes.flatMap((change): [Change, Mark][] => {
    const former = change.before === undefined ? gone.get(likeness(change))?.shift() : change;
    const mark = former && change.after !== undefined ? earlier.markAt(former.path) : undefined;
    const isKept = mark && (mark.author.manager === manager || !isSet(change));
    if (!isKept) return [[change, { author: NOBODY_KNOWN }]];
    return former === change ? [] : [[change, { ...mark }]];
  });
}
