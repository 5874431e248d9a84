// Most writes of a cluster are Kubernetes tending its own objects. The rules never set its controllers against each
// other, so a history that nobody else has touched can hold no finding, and its bodies need not be parsed.
import { isAudited } from '../audit/relevance.ts';
import type { Skimmed } from '../audit/skim.ts';
import { succeeded, type Write } from '../audit/write.ts';
import type { Settings } from '../config/settings.ts';
import { CONTROL_PLANE_MANAGERS, isControlPlane } from '../history/author.ts';
import { distinct } from '../history/order.ts';
import { classify } from '../patch/classify.ts';
import type { WriteType } from '../patch/write-type.ts';
import { isEveryday } from '../rules/refusal.ts';
import { countOf, isCounted, lacksBodies, type WriteCount } from './coverage.ts';

const ANOTHER_MANAGER = new RegExp(`"manager":"(?!(?:${CONTROL_PLANE_MANAGERS})")`);
const RESOURCE_VERSION = /"resourceVersion":"(\d+)"/;

/** False as soon as one write shows that its history has to be audited. `isAlone`: the history has no other. */
export function mayBeRoutine({ write, response = '' }: Skimmed, isAlone: boolean): boolean {
  // A create that no webhook changed, and that nothing followed, has nobody to harm.
  if (!isAudited(write) || (isAlone && write.verb === 'create')) return true;
  return isControlPlane(write) && (succeeded(write) || isEveryday(write)) && !ANOTHER_MANAGER.test(response);
}

/** The counts of one object's writes, each of which may be routine. Undefined if together they have to be audited. */
export function routineCounts(history: Skimmed[], { thresholds }: Settings): WriteCount[] | undefined {
  const accepted = history.filter(({ write }) => isAudited(write) && succeeded(write));
  if (!isOneChain(accepted, thresholds.noopWrites)) return undefined;
  const writes = distinct(history.map(({ write }) => write)).filter(isCounted);
  const counts = writes.map((write) => countOf(write, typeOf(write), isAudited(write) && lacksBodies(write)));
  return counts.some(({ type }) => type === 'ambiguous') ? undefined : counts;
}

/** By the request alone: the stand-in for its response is no evidence. */
const typeOf = (write: Write): WriteType =>
  classify(write.verb === 'patch' ? { ...write, response: undefined } : write).type;

/** Writes that repeat a version may be a loop, and a lock on a version that the log lacks may be a gap. */
function isOneChain(history: Skimmed[], mostRepeats: number): boolean {
  if (history.length < 2) return true;
  const answers = history.flatMap(({ response = '' }) => RESOURCE_VERSION.exec(response)?.[1] ?? []);
  const versions = new Set(answers);
  const loose = history.filter(({ write: { precondition } }) => precondition && !versions.has(precondition));
  const beginsTheLog = ({ write }: Skimmed): boolean => history.every((other) => other.write.time >= write.time);
  return answers.length - versions.size < mostRepeats && loose.every(beginsTheLog);
}
