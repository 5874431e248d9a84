import type { LossRule } from '../findings/rule.ts';
import { pathsOf, shortName, tipsOf, victimsOf, writerName } from '../findings/wording.ts';
import { overwrittenAdvice } from '../fixes/overwrite-advice.ts';
import { isSchema } from '../history/diff.ts';
import { isLoss, type Overwrite } from '../history/overwrite.ts';
import { lacksFields } from '../history/parts.ts';
import { isAccident, type Judged } from '../judge/verdict.ts';

/** The control plane works it out again at its next pass. */
const isDerived = ({ path, victim }: Overwrite): boolean =>
  path[0] === 'f:status' && path[1] !== 'f:conditions' && victim.role === 'control-plane';

const VERBS = { removed: 'dropped', resurrected: 'brought back', reverted: 'reverted' } as const;

const verbOf = (loss: Judged): string =>
  lacksFields(loss) ? 'dropped fields of' : VERBS[loss.kind as keyof typeof VERBS];

export const fieldOverwritten: LossRule = {
  name: 'field-overwritten',
  summary: 'A write destroyed a value that someone else had set',
  severityOf(overwrite, step) {
    const { path } = overwrite;
    if (!isLoss(overwrite) || isSchema(step.write.object, path)) return undefined;
    if (path.at(-2) === 'f:finalizers' && path[0] === 'f:metadata') return undefined;
    return !isAccident(overwrite) || isDerived(overwrite) ? 'low' : 'medium';
  },
  describe(lost, step) {
    const first = lost[0];
    const verb = lost.every((one) => verbOf(one) === verbOf(first)) ? verbOf(first) : 'overwrote';
    const had = first.kind === 'resurrected' ? 'removed' : 'set';
    return {
      title: `${writerName(step.author, shortName)} ${verb} ${tipsOf(lost)}, ${had} by ${victimsOf(lost, shortName)}`,
      explanation: `${writerName(step.author)} ${verb} ${pathsOf(lost)}, which ${victimsOf(lost)} had ${had}. ${first.verdict.because()}`,
    };
  },
  wrote: 'value',
  advice: overwrittenAdvice,
};
