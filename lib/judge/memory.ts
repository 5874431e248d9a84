// What the judge carries from one write to the next. The ledger says who wrote a value last. Only a verdict can say
// that this destroyed another's value by accident, so that putting it back is a repair, and gives it back to them.

import { type Author, isKnown, sameAuthor } from '../history/author.ts';
import { Authorship } from '../history/authorship.ts';
import { isSchema } from '../history/diff.ts';
import type { Edit } from '../history/edits.ts';
import { type Ledger, type Mark, markAt } from '../history/ledger.ts';
import { type Circumstances, type Overwrite, overwriteOf } from '../history/overwrite.ts';
import type { Step } from '../history/step.ts';
import type { Path } from '../json/path.ts';
import { equal } from '../json/value.ts';
import { isAccident, type Judged } from './verdict.ts';

/** The last write at the path destroyed this author's value by accident, or restored it on their behalf. */
export interface Precedent {
  path: Path;
  is: 'destroyed' | 'restored';
  author: Author;
}

/** By path. */
export type Memory = ReadonlyMap<string, Precedent>;

export const memoryOf = (precedents: Precedent[]): Memory =>
  new Map(precedents.map((precedent) => [`${precedent.path}`, precedent]));

export const EMPTY_MEMORY = memoryOf([]);

/** Whoever does a repair, what comes back is its old author's again. */
class RestoredAuthorship extends Authorship {
  readonly #memory: Memory;

  constructor({ ledger, version, managed }: Authorship, memory: Memory) {
    super(ledger, version, managed);
    this.#memory = memory;
  }

  override markAt(path: Path): Mark {
    const mark = super.markAt(path);
    const repair = path
      .map((_, depth) => this.#memory.get(`${path.slice(0, depth + 1)}`))
      .findLast((precedent) => precedent?.is === 'restored' && super.markAt(precedent.path).time === mark.time);
    return repair ? { ...mark, author: repair.author } : mark;
  }
}

/** Who owns what, with each repaired value given back. Without a repair, it is the authorship as it was given. */
export const withRepairs = (authorship: Authorship, memory: Memory): Authorship =>
  memory.size > 0 && [...memory.values()].some(({ is }) => is === 'restored')
    ? new RestoredAuthorship(authorship, memory)
    : authorship;

/** The edit's overwrite, given the accident that it may follow. */
export function recalled(edit: Edit, memory: Memory, circumstances: Circumstances): Overwrite | undefined {
  const [{ change, held, overwrite }, { request, writer }] = [edit, circumstances];
  const accident = memory.size > 0 ? memory.get(`${change.path}`) : undefined;
  if (accident?.is !== 'destroyed' || !isKnown(writer) || overwrite?.unsigned || overwrite?.prunedInTurn)
    return overwrite;
  const repair: Overwrite = { ...change, kind: 'repaired', victim: held.author, mark: held };
  const { author } = accident;
  // A CRD stays its installer's, however often others replace it.
  if (isSchema(request.write.object, change.path))
    return sameAuthor(author, writer) ? repair : overwriteOf(change, { author }, circumstances);
  const lost = held.displaced ? held.displaced.value : held.previous;
  // An entry that comes back counts as restored whatever is in it: a condition returns with a new timestamp.
  return (change.before === undefined ? lost !== undefined : equal(change.after, lost)) ? repair : overwrite;
}

/** A precedent lasts until its path is written again, unless by the offender, who only changes its own new value. */
export function memoryAfter(memory: Memory, step: Step, edits: Edit[], counted: Map<Path, Judged>): Memory {
  if (step.fresh || !step.earlier) return EMPTY_MEMORY;
  const [before, after]: [Ledger, Ledger] = [step.earlier.ledger, step.state.ledger];
  if (before === after || memory.size + counted.size === 0) return memory;
  const precedents = [...memory.values()].filter(({ path }) => markAt(before, path) === markAt(after, path));
  for (const { change, held } of edits) {
    const { path } = change;
    const [overwrite, known] = [counted.get(path), memory.get(`${path}`)];
    const accident = known?.is === 'destroyed' ? known : undefined;
    if (overwrite?.kind === 'repaired') {
      if (accident && !sameAuthor(accident.author, step.author)) precedents.push({ ...accident, is: 'restored' });
    } else if (!sameAuthor(overwrite?.victim ?? held.author, step.author)) {
      if (overwrite && isAccident(overwrite)) precedents.push({ path, is: 'destroyed', author: overwrite.victim });
    } else if (accident && change.before !== undefined && change.after !== undefined) precedents.push(accident);
  }
  return memoryOf(precedents);
}
