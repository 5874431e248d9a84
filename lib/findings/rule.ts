import type { Adviser } from '../fixes/advice.ts';
import type { Change } from '../json/path.ts';
import type { Judged, JudgedStep, LostValue } from '../judge/verdict.ts';
import type { Fix, RuleName, ShownChange } from '../model/finding.ts';
import type { Settings } from '../model/settings.ts';
import type { Severity } from '../model/severity.ts';
import type { Tallies } from './tally.ts';

export interface Words {
  title: string;
  explanation: string;
  /** What the evidence and the fix are about, where nothing was lost. */
  about?: LostValue[];
  /** When the losses themselves are not the best thing to show. */
  changes?: ShownChange[];
  /** What the write was evidently meant to do, and did not. */
  meant?: Change[];
  /** What would make the API server refuse the loss. */
  policy?: Pick<Fix, 'prevent' | 'preventNote'>;
}

interface Described extends Adviser {
  name: RuleName;
  /** One line, for lists of rules. */
  summary: string;
}

export type Rule = LossRule | WriteRule<unknown>;

/** A rule about what one write did to another author's field. */
export interface LossRule extends Described {
  /** The bug is the same whichever fields it hits, so its finding has no path. */
  wholeObject?: true;
  /** Nothing, if the rule does not apply. */
  severityOf(overwrite: Judged, step: JudgedStep): Severity | undefined;
  /** Gets all the write's overwrites that this rule has claimed. */
  describe(overwrites: [Judged, ...Judged[]], step: JudgedStep): Words;
}

export interface Scene<Memory> {
  rule: Rule;
  step: JudgedStep;
  /** The write's overwrites that the settings ignore. */
  ignored: ReadonlySet<Judged>;
  /** What the rule has kept of this history, by keys of its choosing. Checkpoints share each value: replace it, never change it. */
  memory: Map<string, Memory>;
  tallies: Tallies;
  settings: Settings;
}

/** A rule that looks at each write as a whole, and may count across writes. */
export interface WriteRule<Memory = never> extends Described {
  /** It goes on remembering once the object is deleted. */
  outlivesObject?: true;
  /** No other rule sees a dry run. */
  readsDryRuns?: true;
  /** Whether the write can begin anything. A rule that remembers something sees every write regardless. */
  concerns(step: JudgedStep): boolean;
  observe(scene: Scene<Memory>): void;
}
