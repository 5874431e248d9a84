import type { LossRule } from '../findings/rule.ts';
import { fullName, pathsOf, shortName, tipsOf, victimsOf } from '../findings/wording.ts';
import { injectedAdvice } from '../fixes/overwrite-advice.ts';
import { isAdmission, sameAuthor } from '../history/author.ts';
import { isSchema } from '../history/diff.ts';
import { isLoss } from '../history/overwrite.ts';
import type { Step } from '../history/step.ts';
import { isFinalizer } from '../history/version.ts';
import { equal } from '../json/value.ts';
import { isAccident, type Judged } from '../judge/verdict.ts';

function restoresManifest({ kind, path, after, victim, mark }: Judged, { author, request }: Step): boolean {
  // An autoscaler does not fill in a placeholder: it keeps changing a real value.
  if (kind !== 'reverted' || path[0] === 'f:status' || path.at(-1) === 'f:replicas') return false;
  // A third value that lacks the controller's additions is a loss, but no return to a placeholder.
  const own = mark.displaced?.value;
  if (own !== undefined && after !== undefined && !equal(own, after)) return false;
  const createdIt = mark.displaced?.created && sameAuthor(mark.displaced.author, author);
  const declares = author.tool || (request.type === 'apply' && (mark.displaced || after === undefined));
  return victim.role !== 'person' && !victim.tool && Boolean(declares || createdIt);
}

export const injectedValueReverted: LossRule = {
  name: 'injected-value-reverted',
  summary: 'A write undid what admission or a controller had filled in',
  severityOf(overwrite, step) {
    const { kind, path } = overwrite;
    if (!isLoss(overwrite) || !isAccident(overwrite) || kind === 'resurrected') return undefined;
    if (isFinalizer(step.write, path) || isSchema(step.write.object, path)) return undefined;
    return isAdmission(overwrite.victim) || restoresManifest(overwrite, step) ? 'high' : undefined;
  },
  describe(lost, step) {
    const first = lost[0];
    const verb = first.kind === 'removed' ? 'removed' : 'reverted';
    return {
      title: `${shortName(step.author)} ${verb} ${tipsOf(lost)}, filled in by ${victimsOf(lost, shortName)}`,
      explanation: [
        `${fullName(step.author)} ${first.kind === 'removed' ? 'removed' : 'put its own value back in'} ${pathsOf(lost)}, which ${victimsOf(lost)} had supplied.`,
        first.verdict.because(),
        isAdmission(first.victim)
          ? 'Admission did not supply it again on this write, so it stays lost.'
          : 'It stays lost until that controller writes it again.',
      ].join(' '),
    };
  },
  wrote: 'value',
  advice: injectedAdvice,
};
