import { wholeList } from '../findings/finalizers.ts';
import type { LossRule } from '../findings/rule.ts';
import { membersOf, shortName, victimsOf, writerName } from '../findings/wording.ts';
import { finalizerAdvice } from '../fixes/list-advice.ts';
import { isFinalizer } from '../history/version.ts';

export const finalizerResurrected: LossRule = {
  name: 'finalizer-resurrected',
  summary: 'A write brought back a finalizer that its owner had removed',
  severityOf: ({ kind, path }, { write }) => (kind === 'resurrected' && isFinalizer(write, path) ? 'high' : undefined),
  describe: (back, step) => ({
    title: `${writerName(step.author, shortName)} brought back the finalizer ${membersOf(back)}`,
    explanation: [
      `${writerName(step.author)} brought back the finalizer ${membersOf(back)}, which ${victimsOf(back)} had removed.`,
      back[0].verdict.because(),
      'Its owner is done with the object and may never remove it again, so a deletion can hang for ever.',
    ].join(' '),
    changes: wholeList(back, step),
  }),
  wrote: 'list',
  advice: finalizerAdvice,
};
