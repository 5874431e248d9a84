import type { Author } from '../history/author.ts';
import type { Overwrite } from '../history/overwrite.ts';
import type { Step } from '../history/step.ts';
import type { Change, Path } from '../json/path.ts';
import type { Memory } from './memory.ts';

export interface Verdict {
  /** The name of the reason that decided. */
  reason: string;
  /** `excused`: nothing was lost, so no rule looks at it. */
  is: 'excused' | 'meant' | 'accident';
  /** The reason, as a sentence about this overwrite. */
  because(): string;
  /** An excuse that holds only until the two sides are in a livelock. A taker's move never counts as the blind one. */
  untilLivelock?: 'taker' | 'giver';
}

export interface Judged extends Overwrite {
  verdict: Verdict;
  /** For a removed list entry: the entries that the writer itself had in that list. */
  ownEntries?: Change[];
  /** It sends a manifest again, or destroys by accident what it does not name. */
  isBlind?: boolean;
}

/** A value that a finding is about. Only an overwrite has a verdict. */
export type LostValue = Change & { victim?: Author; verdict?: Verdict };

export const isAccident = ({ verdict }: Judged): boolean => verdict.is === 'accident';

/** A step with the verdicts on it: all that the rules see. */
export interface JudgedStep extends Step {
  /** Those that were not excused. */
  overwrites: Judged[];
  excused: Judged[];
  /** Its author's own fields that it took back to the value before. */
  flips: Overwrite[];
  /** What the next step is judged with. */
  memory: Memory;
  /** Whose the value is after this write. */
  authorOf(path: Path): Author;
}
