// Who or what made each change between two versions, and whether the log lacks a write between them.
import { type Change, fields } from '../json/path.ts';
import type { ManagedFields } from '../patch/managed-fields.ts';
import type { Admitted } from './admission.ts';
import { isAdmission } from './author.ts';
import type { Authorship } from './authorship.ts';
import { explains, follows, isDefaulting, skipsGeneration } from './evidence.ts';
import { Request } from './request.ts';
import type { Step } from './step.ts';
import type { Version } from './version.ts';

export interface Passage {
  before: Authorship;
  after: Version;
  managedAfter: ManagedFields;
}

export interface Causes {
  /** An ambiguous patch is read as the type that explains most. */
  request: Request;
  requested: Change[];
  /** The other changes, with who made them if that is known. */
  others: [Change, Admitted | 'server' | undefined][];
  /** The write proves that it came straight after the version before. */
  proven: boolean;
  afterGap: boolean;
  /** The version before is no firm ground for blame: a gap, a write without bodies or a new redaction key lies between. */
  unsure: boolean;
}

/** What means the same in every API version of a kind. */
const CONVERSION_PROOF = new Set(fields('labels', 'finalizers', 'ownerReferences'));

export function causesOf(step: Step, passage: Passage): Causes {
  const { write, changes, admitted } = step;
  const before = passage.before.version;
  const after = passage.after;
  const contiguous = follows(write, before);
  const proven = contiguous === true && before.doubt !== 'content';
  const doubt = proven ? undefined : before.doubt;
  const converted = before.object.apiVersion !== after.object.apiVersion;
  const rekeyed = Boolean(before.redactionKey && after.redactionKey && before.redactionKey !== after.redactionKey);
  const blind = rekeyed || (doubt !== undefined && doubt !== 'status');

  const injected = admitted.length > 0 ? byPath(admitted.filter(({ author }) => isAdmission(author))) : undefined;
  const others: Causes['others'] = [];
  const open: Change[] = [];
  for (const change of changes) {
    const [section, name = ''] = change.path;
    const comparable = converted
      ? section === 'f:metadata' && CONVERSION_PROOF.has(name)
      : !(doubt && section === 'f:status');
    const admission = injected?.get(`${change.path}`);
    if (comparable && !admission) open.push(change);
    else others.push([change, admission]);
  }

  const { request, requested } = bestReading(step, open, passage, proven);
  const explained = new Set(requested.length < open.length ? requested : []);
  const unrequested = requested.length < open.length ? open.filter((change) => !explained.has(change)) : [];
  const defaulted = proven || unrequested.every((change) => isDefaulting(write, change, requested));
  // A watch that resumes with a newer version is a gap whatever else is missing.
  const canTell = write.verb !== 'delete' && (!blind || write.watched !== undefined);
  const afterGap = canTell && !proven && (contiguous === false || !defaulted || skipsGeneration(before, after));
  const unsure = afterGap || blind;
  for (const change of unrequested) others.push([change, defaulted && !unsure ? 'server' : undefined]);
  return { request, requested, others, proven, afterGap, unsure };
}

const byPath = (changes: Admitted[]): Map<string, Admitted> =>
  new Map(changes.map((change) => [`${change.path}`, change]));

function bestReading(
  step: Step,
  changes: Change[],
  { before, managedAfter }: Passage,
  proven: boolean,
): Pick<Causes, 'request' | 'requested'> {
  const { write, classification } = step;
  let best = { request: step.request, requested: [] as Change[] };
  if (write.verb === 'delete') return best;
  // A watch shows exactly what one write did, which is as good as its request.
  if (write.request === undefined && write.subresource !== 'scale')
    return proven ? { ...best, requested: changes } : best;
  for (const type of classification.candidates) {
    const request = type === step.request.type ? step.request : new Request(write, type, step.before);
    const requested = changes.filter((change) => explains(request, change, before, managedAfter));
    if (requested.length === changes.length) return { request, requested };
    if (requested.length > best.requested.length) best = { request, requested };
  }
  return best;
}
