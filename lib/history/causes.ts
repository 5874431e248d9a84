// Who or what made each change between two versions, and whether the log lacks a write between them.

import { type Change, fields } from '../json/path.ts';
import { equal } from '../json/value.ts';
import type { ManagedEntry } from '../patch/managed-fields.ts';
import { restsOnHashes } from './across-keys.ts';
import { admissionMark, isBeyondDefaulting, POLICY } from './admission.ts';
import { isAdmission, NOBODY_KNOWN, SERVER } from './author.ts';
import { explains, follows, isDefaulting, skipsGeneration, stampedByAnother } from './evidence.ts';
import type { Mark } from './ledger.ts';
import { Request } from './request.ts';
import type { Passage } from './step.ts';

export interface Causes {
  /** An ambiguous patch is read as the type that explains most. */
  request: Request;
  requested: Change[];
  /** The other changes, each with the mark of whoever made it. */
  others: [Change, Mark][];
  /** Those that rest on hashes under two keys, and may be none. */
  incomparable: Change[];
  /** The write proves that it came straight after the version before. */
  proven: boolean;
  afterGap: boolean;
  /** The version before is no firm ground for blame: a missing write, or one without bodies, lies between. */
  unsure: boolean;
}

/** What means the same in every API version of a kind. */
const CONVERSION_PROOF = new Set(fields('labels', 'finalizers', 'ownerReferences'));

export function causesOf(passage: Passage, changes: Change[]): Causes {
  const { write, author, earlier, next, admitted } = passage;
  const held = earlier.version;
  const contiguous = follows(write, held);
  const proven = contiguous === true && held.doubt !== 'content';
  const doubt = proven ? undefined : held.doubt;
  const converted = held.object.apiVersion !== next.object.apiVersion;
  const rekeyed = Boolean(held.redactionKey && next.redactionKey && held.redactionKey !== next.redactionKey);
  const blind = doubt !== undefined && doubt !== 'status';

  const injected = new Map(admitted.filter((one) => isAdmission(one.author)).map((one) => [`${one.path}`, one]));
  const others: Causes['others'] = [];
  const [open, incomparable, requested, unrequested]: [Change[], Change[], Change[], Change[]] = [[], [], [], []];
  for (const change of changes) {
    const [section, name = ''] = change.path;
    const isAlike = converted
      ? section === 'f:metadata' && CONVERSION_PROOF.has(name)
      : !doubt || section !== 'f:status';
    const admission = injected.size > 0 && injected.get(`${change.path}`);
    if (admission) others.push([change, admissionMark(admission, author)]);
    else if (!isAlike) others.push([change, { author: NOBODY_KNOWN }]);
    else (rekeyed && restsOnHashes(change) ? incomparable : open).push(change);
  }

  const [request, explained] = bestReading(open, passage, proven);
  for (const change of open) {
    const sent = explained.has(change) ? request.valueAt(change.path) : change.before;
    const mutation = { ...change, before: sent, author: POLICY };
    const isMutated = explained.has(change)
      ? Boolean(sent) && !equal(sent, change.after) && write.subresource !== 'scale'
      : !blind && contiguous !== false && isUnclaimed(change, passage);
    if (isMutated && isBeyondDefaulting(write, mutation)) others.push([change, admissionMark(mutation, author)]);
    else (explained.has(change) ? requested : unrequested).push(change);
  }
  const defaulted = proven || unrequested.every((change) => isDefaulting(write, change, requested));
  // A watch that resumes with a newer version is a gap whatever else is missing.
  const canTell = write.verb !== 'delete' && (!blind || write.watched !== undefined);
  const isMissing = canTell && !proven && (contiguous === false || !defaulted || skipsGeneration(held, next));
  const unsure = isMissing || blind;
  for (const change of unrequested) others.push([change, { author: defaulted && !unsure ? SERVER : NOBODY_KNOWN }]);
  return { request, requested, others, incomparable, proven, afterGap: isMissing || incomparable.length > 0, unsure };
}

/** Admission runs after managedFields are worked out, so what it changes bears nobody's new stamp. A missing write's would. */
function isUnclaimed({ path }: Change, passage: Passage): boolean {
  const { write, earlier, managed } = passage;
  if (earlier.managed.entries.length === 0 || stampedByAnother(passage)) return false;
  const isOld = ({ time = '' }: ManagedEntry): boolean => Date.parse(write.time) - Date.parse(time) > 2000;
  const old = earlier.managed.holdersOf(path).filter(isOld);
  return managed.holdersOf(path).every((is) => old.some((was) => was.manager === is.manager && was.time === is.time));
}

/** The request, read as the type that explains the most of the changes, and those changes. */
function bestReading(changes: Change[], passage: Passage, proven: boolean): [Request, Set<Change>] {
  const { write, classification, request: likeliest } = passage;
  let best: [Request, Set<Change>] = [likeliest, new Set()];
  if (write.verb === 'delete') return best;
  // A watch shows exactly what one write did, which is as good as its request.
  if (write.request === undefined && write.subresource !== 'scale') return [likeliest, new Set(proven ? changes : [])];
  for (const type of classification.candidates) {
    const request = type === likeliest.type ? likeliest : new Request(write, type, passage.before);
    const explained = new Set(changes.filter((change) => explains(request, change, passage)));
    if (explained.size > best[1].size) best = [request, explained];
    if (explained.size === changes.length) break;
  }
  return best;
}
