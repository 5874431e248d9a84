import { LayeredMap } from '../json/layered-map.ts';
import { type Change, isField, type Path, type PathSegment } from '../json/path.ts';
import type { Json } from '../json/value.ts';
import { type Author, NOBODY_KNOWN } from './author.ts';

/** What is remembered of one field or list entry. */
export interface Mark {
  author: Author;
  /**
   * `created`: it came with the object. `carried`: an unguarded write brought it along with others, so it may really
   * be from a write that the log lacks. `inferred`: only managedFields say so. `whole`: so is all below it.
   */
  origin?: 'created' | 'carried' | 'inferred' | 'whole';
  /** It came, or may have come, from a server-side apply. */
  applied?: boolean;
  /** When it was written. */
  time?: string;
  /** Set once it is removed: the number of that write, by which old removals are forgotten. */
  removedAt?: number;
  /** The value before the last change, which a stale cache would still hold. */
  previous?: Json;
  /** What the author's other pods or installations last had there, for when more than two take turns. */
  claims?: { replica: string; value: Json }[];
  /** The last other author, and what it had there. */
  displaced?: { author: Author; value?: Json; created?: boolean };
  /** The write that took it from that author. */
  auditID?: string;
  /** In a list without keys or a text: the parts that someone added, by their place. */
  additions?: { index: number; author: Author }[];
  /** An apply pruned it, and shared no field with the apply before. */
  pruned?: true;
}

/** Marks by path, as a tree. It is never changed: each version's shares most of its nodes with the one before. */
export interface Ledger {
  readonly mark?: Mark;
  readonly below?: Omit<LayeredMap<PathSegment, Ledger>, 'set'>;
}

export type Marked = readonly [Path, Mark];

export const EMPTY_LEDGER: Ledger = { mark: undefined, below: undefined };
const UNMARKED: Mark = { author: NOBODY_KNOWN };
/** A removal is remembered for at least this many writes, to recognise a stale copy that brings it back. */
const REMOVAL_MEMORY = 500;

/** The path's own mark, else the authorship of the entry or object that brought it. */
export function markAt(ledger: Ledger, path: Path): Mark {
  let node: Ledger | undefined = ledger;
  let inherited = ledger.mark ?? UNMARKED;
  for (let depth = 0; depth < path.length && node; depth++) {
    const segment = path[depth] as PathSegment;
    node = node.below?.get(segment);
    if (!node?.mark) continue;
    if (depth === path.length - 1) return node.mark;
    // A field that was last changed as one value says nothing of who wrote its parts.
    const { author, origin, applied, time } = node.mark;
    inherited = isField(segment) && origin !== 'whole' ? UNMARKED : { author, origin, applied, time };
  }
  const hasOwnParts = node?.below !== undefined && isField(path.at(-1) ?? '');
  return hasOwnParts ? UNMARKED : inherited;
}

/** Each new mark replaces that of its path, and all below it. */
export function withMarks(ledger: Ledger, marks: readonly Marked[]): Ledger {
  const root = { ...ledger };
  // Each node on the way is copied once, however many marks lie below it.
  const copies = new Set<Ledger>();
  for (const [path, mark] of marks) {
    let node: { mark?: Mark; below?: Ledger['below'] } = root;
    for (const segment of path) {
      const isCopy = node.below !== undefined && copies.has(node);
      const below = (isCopy ? node.below : new LayeredMap(node.below)) as LayeredMap<PathSegment, Ledger>;
      copies.add(node);
      node.below = below;
      const child = below.get(segment) ?? EMPTY_LEDGER;
      node = copies.has(child) ? child : { mark: child.mark, below: child.below };
      below.set(segment, node);
    }
    node.mark = mark;
    node.below = undefined;
  }
  return root;
}

/** Every mark with its path, each before those below it. */
export function marksIn({ mark, below }: Ledger, path: Path = [], found: Marked[] = []): Marked[] {
  if (mark) found.push([path, mark]);
  for (const [segment, child] of below ?? []) marksIn(child, [...path, segment], found);
  return found;
}

/** Dates the marks of one write's changes, and enters them. `writes` counts that write among its object's. */
export function ledgerAfter(ledger: Ledger, marks: [Change, Mark][], time: string, writes: number): Ledger {
  const dated = marks.map(([{ path, after }, mark]): Marked => {
    mark.time = time;
    mark.removedAt = after === undefined ? writes : mark.removedAt;
    return [path, mark];
  });
  const marked = withMarks(ledger, dated);
  if (writes % REMOVAL_MEMORY !== 0) return marked;
  // The ledger of an object whose keys come and go must not grow for ever.
  const isKept = ([, { removedAt = writes }]: Marked): boolean => removedAt > writes - REMOVAL_MEMORY;
  return withMarks(EMPTY_LEDGER, marksIn(marked).filter(isKept));
}
