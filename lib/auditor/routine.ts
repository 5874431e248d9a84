// Most writes of a cluster are Kubernetes tending objects. The rules never set its controllers against each other, so a
// history in which they alone edit, and take nothing from anyone else, can hold no finding: it need not be parsed.
import { managedEntriesIn } from '../audit/parse-event.ts';
import { isAudited } from '../audit/relevance.ts';
import type { Skimmed } from '../audit/skim.ts';
import { uniform } from '../audit/uniform.ts';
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

/** An aggregated API may answer a create with 200, and mean an update. */
const edits = ({ verb, code }: Write): boolean => (verb === 'create' ? code === 200 : verb !== 'delete');

/** False as soon as one write shows that its history has to be audited. */
export function mayBeRoutine({ write }: Skimmed): boolean {
  return !isAudited(write) || ((!edits(write) || isControlPlane(write)) && (succeeded(write) || isEveryday(write)));
}

/** The counts of one object's writes, each of which may be routine. Undefined if together they have to be audited. */
export function routineCounts(history: Skimmed[], { thresholds }: Settings): WriteCount[] | undefined {
  const accepted = history.filter(({ write }) => isAudited(write) && succeeded(write));
  if (accepted.length > 1 && !(isOneChain(accepted, thresholds.noopWrites) && sparesOthers(accepted))) return undefined;
  const writes = distinct(history.map(({ write }) => write)).filter(isCounted);
  const counts = writes.map((write) => countOf(write, typeOf(write), isAudited(write) && lacksBodies(write)));
  return counts.some(({ type }) => type === 'ambiguous') ? undefined : counts;
}

/** By the request alone: the stand-in for its response is no evidence. */
const typeOf = (write: Write): WriteType =>
  classify(write.verb === 'patch' ? uniform({ ...write, response: undefined }) : write).type;

/** Writes that repeat a version may be a loop, and a lock on a version that the log lacks may be a gap. */
function isOneChain(history: Skimmed[], mostRepeats: number): boolean {
  const answers = history.map(({ response = '' }) => RESOURCE_VERSION.exec(response)?.[1]).filter(Boolean);
  const versions = new Set(answers);
  const loose = history.filter(({ write: { precondition } }) => precondition && !versions.has(precondition));
  const beginsTheLog = ({ write }: Skimmed): boolean => history.every((other) => other.write.time >= write.time);
  return answers.length - versions.size < mostRepeats && loose.every(beginsTheLog);
}

/** To change or remove a field is to take it from its manager, which would show in that manager's entry. */
function sparesOthers(history: Skimmed[]): boolean {
  if (!history.some(({ write }) => edits(write))) return true;
  const versions = history.filter(({ response }) => response !== undefined);
  const claims = versions.map(({ response = '' }) => othersEntries(response));
  const [first = ''] = claims;
  // An audit policy may leave managedFields out, and then nothing vouches for what a creator set.
  if (first === '' && versions.some(({ write }) => write.verb === 'create' && !isControlPlane(write))) return false;
  return claims.every((claim) => claim === first);
}

function othersEntries(response: string): string | undefined {
  if (!ANOTHER_MANAGER.test(response)) return '';
  return managedEntriesIn(response)
    ?.filter((entry) => ANOTHER_MANAGER.test(entry))
    .join();
}
