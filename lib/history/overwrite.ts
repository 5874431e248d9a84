// What a change did to another author's value. Whether that was all right is for the judge to say.

import type { Change } from '../json/path.ts';
import { equal, type Json } from '../json/value.ts';
import { mayBeDefault } from '../kubernetes/defaults.ts';
import { isPrompt, type Settings } from '../model/settings.ts';
import type { WriteType } from '../model/write-type.ts';
import { type Author, isAdmission, isController, isKnown, replicaKey, sameAuthor } from './author.ts';
import type { Authorship } from './authorship.ts';
import type { Mark } from './ledger.ts';
import { droppedAuthor, dropsAdditions, lacksFields } from './parts.ts';
import type { Request } from './request.ts';
import { isFinalizer } from './version.ts';

/** One write, with all that was known before it. */
export interface Circumstances {
  request: Request;
  /** `ambiguous` where `request` is only the likeliest reading. */
  patchType: WriteType;
  writer: Author;
  /** Who had written what before it. */
  earlier: Authorship;
  /** All that the request explains. */
  changes: Change[];
  /** The object is in another API version than before, in which other fields differ too. */
  isReshaped: boolean;
  /** An apply that prunes its manager's fields, and declares none of those that the manager had. */
  isDisjoint: boolean;
  /** The webhook that mutated an earlier request of which the log has no body. */
  mutator: Author | undefined;
  /** Whether an author writes this object's status. */
  tends(author: Author): boolean;
  /** The writer's account has put a finalizer on this object before. */
  hadFinalizer: boolean;
  settings: Settings;
}

/** A change to something whose author is someone else. */
export interface Overwrite extends Change {
  /** The first three are losses. An `edited` value is a new one; `repaired` puts back what was destroyed. */
  kind: 'removed' | 'reverted' | 'resurrected' | 'edited' | 'repaired';
  victim: Author;
  /** What the ledger held before the write. */
  mark: Mark;
  /** The author bears the writer's own name, and the apply that pruned its value shared no field with the one before. */
  prunedInTurn?: true;
  /** Only a watch saw it, and the writer may have been the author. */
  unsigned?: true;
}

export const isLoss = ({ kind }: Overwrite): boolean => kind !== 'edited' && kind !== 'repaired';

/** Nothing, if the change is the writer's own business. */
export function overwriteOf(change: Change, held: Mark, circumstances: Circumstances): Overwrite | undefined {
  const { request, writer, earlier, mutator } = circumstances;
  const { path } = change;
  const as = (kind: Overwrite['kind'], mark: Mark): Overwrite => ({ kind, victim: mark.author, mark, ...change });
  let mark = held;
  const dropped = droppedAuthor(change, mark, writer);
  if (dropped && !sameAuthor(dropped, mark.author)) return as('reverted', { author: dropped });
  if (change.before !== undefined) mark = earlier.unmasked(path, mark, change.before, mutator);
  if (sameAuthor(mark.author, writer) || mark.author.role === 'server') return undefined;
  const kind = dropped ? 'reverted' : kindOf(change, mark, circumstances);
  const needsSecondOpinion = (kind === 'removed' || kind === 'reverted') && request.write.query;
  return kind && as(kind, needsSecondOpinion ? earlier.confirmed(path, mark, writer) : mark);
}

const MOST_CLAIMS = 4;

/** The claims on a field once its author has changed it again. Only those that follow promptly can make a fight. */
export function claimsAfter(change: Change, held: Mark, { writer, request, settings }: Circumstances): Mark['claims'] {
  const { path, before: value } = change;
  if (value === undefined || path[0] === 'f:status' || !sameAuthor(held.author, writer)) return undefined;
  const [replica, own] = [replicaKey(held.author), replicaKey(writer)];
  if (replica === own || !isPrompt(held.time, request.write.time, settings)) return undefined;
  return [...(held.claims ?? []).filter((claim) => claim.replica !== own), { replica, value }].slice(-MOST_CLAIMS);
}

/** Whether the value may come from a copy that the writer had read some time before. */
export const mayBeStale = (change: Change, { request, writer }: Circumstances): boolean =>
  !request.guarded && !writer.byHand && request.carries(change);

function kindOf(change: Change, mark: Mark, circumstances: Circumstances): Overwrite['kind'] | undefined {
  const { request, writer, earlier } = circumstances;
  const { displaced, previous, author } = mark;
  const declares = Boolean(writer.tool) || request.type === 'apply';
  if (change.after === undefined) return declares && request.valueAt(change.path) === '' ? 'reverted' : 'removed';
  const wasItsOwn = displaced !== undefined && sameAuthor(displaced.author, writer);
  if (change.before === undefined) {
    if (mark.removedAt === undefined) return undefined;
    // If it is not known whose it was, it may be the writer's.
    if (displaced && !isKnown(displaced.author)) return undefined;
    if (isFinalizer(request.write, change.path)) return wasItsOwn ? 'repaired' : 'resurrected';
    const isOldCopy = equal(previous, change.after) && mayBeStale(change, circumstances);
    return wasItsOwn || isOldCopy ? 'resurrected' : undefined;
  }
  if (resetsToDefault(change, author, circumstances)) return 'reverted';
  const couldHoldOld =
    wasItsOwn || isAdmission(author) || (declares && displaced !== undefined && !isKnown(displaced.author));
  const goesBackTo = (old: Json | undefined): boolean => equal(old, change.after) || dropsAdditions(old, change);
  if (couldHoldOld && goesBackTo(displaced?.value)) return 'reverted';
  if (writer.tool && equal(earlier.declaredAt(change.path), change.after)) return 'reverted';
  if (request.type === 'update' && !declares && lacksFields(change)) return 'reverted';
  return goesBackTo(previous) && !declares && mayBeStale(change, circumstances) ? 'reverted' : 'edited';
}

/** The new value is not the writer's: a null or an omission let the server put its default in place of the author's. */
export function resetsToDefault({ path, after }: Change, author: Author, circumstances: Circumstances): boolean {
  const { request, writer, earlier } = circumstances;
  const { object, subresource, request: body } = request.write;
  if (after === undefined || body === undefined || subresource === 'scale') return false;
  if (request.valueAt(path) === undefined) return true;
  if (request.type !== 'update' || !isController(author) || !mayBeDefault(object, path, after)) return false;
  // Whoever sends a copy of their own may never have heard of the field. Anyone else has read it, and chose the default.
  return Boolean(writer.tool) || !request.guarded || sameAuthor(earlier.creator, writer);
}
