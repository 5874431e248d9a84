// The facts that a reason may ask about.
import { type Author, isKnown, sameAuthor } from '../history/author.ts';
import type { Mark } from '../history/ledger.ts';
import type { Circumstances, Overwrite } from '../history/overwrite.ts';
import { partsOf } from '../history/parts.ts';
import { isFinalizer, isTerminating } from '../history/version.ts';
import { type Change, endsInList, field, type Path, parentOf, segmentOf, selector, valueAt } from '../json/path.ts';
import { isObject, itemsOf, type Json } from '../json/value.ts';
import { FREE_MAPS } from '../kubernetes/lists.ts';
import type { Write } from '../model/write.ts';
import type { Verdict } from './verdict.ts';

/** One overwrite in its circumstances. */
export interface Case extends Overwrite, Circumstances {
  write: Write;
  whole: WholeWrite;
  finalizer: boolean;
  terminating: boolean;
  /** Something is gone: the field, or another's part of a list without keys or of a text. */
  takesAway: boolean;
}

export interface Reason<C = Case> extends Pick<Verdict, 'is' | 'untilLivelock'> {
  name: string;
  applies(facts: C): boolean | undefined;
  /** A sentence for the user, which follows one that says who overwrote what. */
  because: string | ((facts: C) => string);
}

/** Makes the rows of a table of reasons. One without `applies` fits whatever is left. */
const reasonFor =
  (is: Verdict['is']) =>
  <C = Case>(
    name: string,
    because: Reason<C>['because'],
    applies: Reason<C>['applies'] = () => true,
    untilLivelock?: Verdict['untilLivelock'],
  ): Reason<C> => ({ name, is, because, applies, untilLivelock });

export const excused = reasonFor('excused');
export const meant = reasonFor('meant');
export const accident = reasonFor('accident');

export const verdictOf = <C>({ name, is, because, untilLivelock }: Reason<C>, facts: C): Verdict => ({
  reason: name,
  is,
  untilLivelock,
  because: () => (typeof because === 'string' ? because : because(facts)),
});

/** It takes an entry out of a list, and adds none. */
export const shrinks = ({ kind, path, whole }: Case): boolean =>
  kind === 'removed' && endsInList(path) && !whole.addsBeside(path);

/** The request spells out the removal. A null on a whole map names its one entry, and none of several. */
export function isNamed(facts: Case): boolean {
  const { kind, request, path, whole } = facts;
  if (kind !== 'removed' || !request.names(facts)) return false;
  return path.length < 3 || !isKey(path) || !request.names({ path: parentOf(path) }) || whole.isSingleMinded;
}

/** Of a map such as the labels, as opposed to a field of a structure. */
export const isKey = (path: Path): boolean => FREE_MAPS.has(path.at(-2)?.slice(2) ?? '');

export function caseOf(overwrite: Overwrite, circumstances: Circumstances, whole: WholeWrite): Case {
  const [{ kind, path }, { write }] = [overwrite, circumstances.request];
  const [finalizer, terminating] = [isFinalizer(write, path), isTerminating(circumstances.earlier.version.object)];
  const takesAway = kind === 'removed' || (kind === 'reverted' && partsOf(overwrite.before).length > 0);
  return { write, whole, finalizer, terminating, takesAway, ...circumstances, ...overwrite };
}

type Neighbour = Change & { author: Author };

/** What is true of a write as a whole. Each is worked out once, however many entries the write removes. */
export class WholeWrite {
  readonly #answers = new Map<string, unknown>();

  constructor(private readonly circumstances: Circumstances) {}

  /** It changes one thing, or does nothing but take one side's entries out of one list or map. */
  get isSingleMinded(): boolean {
    const { changes, earlier, writer, isReshaped } = this.circumstances;
    const aim = ({ path, after }: Change): string =>
      after === undefined ? `${parentOf(path)} ${sameAuthor(earlier.markOf(path, writer).author, writer)}` : `${path}`;
    return !isReshaped && this.#once('single', () => changes.every((one) => aim(one) === aim(changes[0] as Change)));
  }

  /** The writer made the object. Where the log begins later, it manages more of it than anyone else does. */
  get isByCreator(): boolean {
    return this.#once('creator', () => sameAuthor(this.circumstances.earlier.creator, this.circumstances.writer));
  }

  /** Whether it puts a value back over the write that left this mark. */
  putsBackOver({ time }: Mark): boolean {
    const { changes, earlier } = this.circumstances;
    const timeOf = ({ path, after }: Change): string | undefined =>
      after === undefined ? after : earlier.markAt(path).time;
    return time !== undefined && this.#once('overwritten', () => new Set(changes.map(timeOf))).has(time);
  }

  /** Whether it also adds to the list or map that holds the path. */
  addsBeside(path: Path): boolean {
    const parent = `${parentOf(path)}`;
    const adds = ({ before, path: other }: Change): boolean => before === undefined && `${parentOf(other)}` === parent;
    return this.#once(`adds ${parent}`, () => this.circumstances.changes.some(adds));
  }

  /** Whether the list or map that holds the path keeps something of another author. */
  keepsForeignBeside(path: Path): boolean {
    const { writer, changes } = this.circumstances;
    const isForeign = (author: Author): boolean =>
      isKnown(author) && author.role !== 'server' && !sameAuthor(author, writer);
    return this.#once(`keeps ${parentOf(path)}`, () => {
      const changed = new Set(changes.map((change) => `${change.path.slice(0, path.length)}`));
      return this.#beside(path).some((other) => isForeign(other.author) && !changed.has(`${other.path}`));
    });
  }

  /** The entries that the writer had in the list that holds the path. */
  ownEntriesBeside(path: Path): Change[] {
    const isOwn = ({ author }: Neighbour): boolean => sameAuthor(author, this.circumstances.writer);
    return this.#once(`own ${parentOf(path)}`, () => this.#beside(path).filter(isOwn));
  }

  #beside(path: Path): Neighbour[] {
    const { earlier, writer } = this.circumstances;
    const [parent, last = ''] = [parentOf(path), path.at(-1)];
    const holder = valueAt(earlier.version.object, parent);
    const keys = last.startsWith('k:') ? Object.keys(selector(last) ?? {}) : undefined;
    const at = (segment: string, before: Json): Neighbour => {
      const place = [...parent, segment];
      return { path: place, before, author: earlier.markOf(place, writer).author };
    };
    if (endsInList(path)) return itemsOf(holder).map((item) => at(segmentOf(item, keys), item));
    return Object.entries(isObject(holder) ? holder : {}).map(([name, value]) => at(field(name), value));
  }

  #once<Answer>(question: string, answer: () => Answer): Answer {
    if (!this.#answers.has(question)) this.#answers.set(question, answer());
    return this.#answers.get(question) as Answer;
  }
}
