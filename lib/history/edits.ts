import type { Change } from '../json/path.ts';
import { isProbe } from '../model/probe.ts';
import { isKnown, sameAuthor } from './author.ts';
import type { Mark } from './ledger.ts';
import { type Circumstances, type Overwrite, overwriteOf } from './overwrite.ts';
import { withdrawsOwn } from './parts.ts';
import { unsignedDrop } from './unsigned.ts';

/** A change that the request made. */
export interface Edit {
  change: Change;
  /** The mark that it found. */
  held: Mark;
  /** Absent if the change is the writer's own business. */
  overwrite: Overwrite | undefined;
}

/** Whose value each of the request's changes met, and what it did to it. */
export function editsIn(circumstances: Circumstances): Edit[] {
  const { changes, earlier, writer, isDisjoint } = circumstances;
  const edits = changes.map((change): Edit => {
    const mark = change.before === undefined ? earlier.markAt(change.path) : earlier.markOf(change.path, writer);
    const held = withdrawsOwn(change, mark, writer) ? { ...mark, author: writer } : mark;
    return { change, held, overwrite: undefined };
  });
  const goesBack = isDisjoint && edits.some(({ change, held }) => held.pruned && change.after !== undefined);
  for (const edit of edits) edit.overwrite = overwriteIn(edit, circumstances, goesBack);
  return edits;
}

/**
 * What a disjoint apply prunes is the writer's own in name only if it is another account's behind the same manifest
 * tool, or if the writer `goesBack` to the set that it pruned before.
 */
function overwriteIn({ change, held }: Edit, circumstances: Circumstances, goesBack: boolean): Overwrite | undefined {
  const { writer, isDisjoint } = circumstances;
  if (isProbe(held.author)) return overwriteOf(change, held, circumstances);
  const unsigned = unsignedDrop(change, held, circumstances);
  if (unsigned || !isKnown(writer)) return unsigned;
  const { author } = held;
  const isPruned = isDisjoint && change.after === undefined && sameAuthor(author, writer);
  if (isPruned && (goesBack || (author.user !== undefined && author.user !== writer.user)))
    return { ...change, kind: 'removed', victim: author, mark: held, prunedInTurn: true };
  return overwriteOf(change, held, circumstances);
}
