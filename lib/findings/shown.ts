// Findings are stored and sent, so whatever they quote from an object is cut to a bounded size.
import { type Author, asVictim } from '../history/author.ts';
import { type Change, formatPath } from '../json/path.ts';
import type { ShownChange } from '../model/finding.ts';
import { clip, Excerpt } from './differing.ts';

export const MOST_CHANGES = 50;
const VALUE_LENGTH = 2000;

/** Each value that is there, as `clip` leaves it. Two that have to be cut are compared first, and what differs is kept. */
export function clipBoth(
  { before, after }: Omit<Change, 'path'>,
  length: number,
): Pick<ShownChange, 'before' | 'after'> {
  if (before === undefined) return after === undefined ? {} : { after: clip(after, length) };
  if (after === undefined) return { before: clip(before, length) };
  const [old, next] = new Excerpt(length).of(before, after);
  return { before: old, after: next };
}

export function showChange(change: Change, author?: Author, length = VALUE_LENGTH): ShownChange {
  return {
    path: formatPath(change.path),
    ...clipBoth(change, length),
    ...(author && { author: asVictim(author) }),
  };
}
