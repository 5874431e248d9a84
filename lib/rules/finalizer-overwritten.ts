import { dropsFinalizer, isForcing, wholeList } from '../findings/finalizers.ts';
import type { LossRule } from '../findings/rule.ts';
import { membersOf, shortName, victimsOf, writerName } from '../findings/wording.ts';
import { finalizerAdvice } from '../fixes/list-advice.ts';
import { isKnown } from '../history/author.ts';
import type { Step } from '../history/step.ts';
import type { Change } from '../json/path.ts';
import { isAccident, type Judged } from '../judge/verdict.ts';

/** A removal by index that hit another's finalizer was meant for the writer's own, if it has just one. */
function missedByIndex({ ownEntries = [] }: Judged, { request, changes }: Step): Change[] {
  return request.type === 'json-patch' && changes.length === 1 && ownEntries.length === 1 ? ownEntries : [];
}

export const finalizerOverwritten: LossRule = {
  name: 'finalizer-overwritten',
  summary: 'A write dropped a finalizer that someone else had put there',
  severityOf(overwrite, step) {
    if (!dropsFinalizer(overwrite, step) || isForcing(overwrite, step)) return undefined;
    return isAccident(overwrite) ? 'high' : 'low';
  },
  describe: (lost, step) => ({
    title: `${writerName(step.author, shortName)} dropped the finalizer ${membersOf(lost)}`,
    explanation: [
      `${writerName(step.author)} dropped the finalizer ${membersOf(lost)}${lost.some(({ victim }) => isKnown(victim)) ? `, which belongs to ${victimsOf(lost)}` : ''}.`,
      lost[0].verdict.because(),
      ...(step.outcome === 'deleted'
        ? []
        : ["The object can now be deleted before that finalizer's clean-up has run."]),
    ].join(' '),
    changes: wholeList(lost, step),
    meant: missedByIndex(lost[0], step),
  }),
  wrote: 'list',
  advice: finalizerAdvice,
};
