// Blame needs evidence: which changes a request explains, and whether the log lacks a write before it.

import { type Change, endsInList, isField, type Path, valueAt } from '../json/path.ts';
import { dig, equal } from '../json/value.ts';
import { SYNTHETIC_MANAGERS } from '../kubernetes/clients.ts';
import { DERIVED, SELF_ADJUSTING } from '../kubernetes/server.ts';
import { shapeAt } from '../kubernetes/shape.ts';
import { managerOf } from '../model/actor.ts';
import type { Write } from '../model/write.ts';
import { holdsWhole, type ManagedEntry } from '../patch/managed-fields.ts';
import { preconditionOf, type Request } from './request.ts';
import type { Placed } from './restore.ts';
import type { Passage } from './step.ts';
import { resourceVersionIn, type Version } from './version.ts';

export function explains(request: Request, change: Change, passage: Passage): boolean {
  const { write, type } = request;
  if (write.subresource === 'scale') return true;
  const sent = request.valueAt(change.path);
  // A built-in kind stores an empty text, a zero or a false as nothing at all.
  if (change.after === undefined && sent !== undefined) return !sent;
  if (type === 'apply') {
    if (sent !== undefined) return !equal(sent, change.before);
    return change.before !== undefined && prunes(request, change.path, passage);
  }
  if (request.asked === undefined) return false;
  return change.after === undefined || !equal(sent, change.before);
}

/** An apply removes what its own manager had applied, and what was in an atomic list that it replaces. */
function prunes(request: Request, path: Path, { earlier, managed }: Passage): boolean {
  const manager = managerOf(request.write);
  // Where no query is logged, the manager's name is only a guess.
  const isApplier = (entry: ManagedEntry): boolean =>
    request.write.query ? entry.manager === manager : entry.operation === 'Apply';
  if (earlier.managed.holdersOf(path).some(isApplier) || managed.ownersOf(path).some(isApplier)) return true;
  if (managed.entries.some((entry) => isApplier(entry) && holdsWhole(entry, path))) return true;
  if (earlier.managed.entries.length > 0) return false;
  const { author, displaced } = earlier.markOf(path);
  const wasItsOwn = author.manager === manager || (Boolean(author.webhook) && displaced?.author.manager === manager);
  return wasItsOwn || path.some((_, i) => sendsAtomic(request.write, path.slice(0, i + 1)));
}

function sendsAtomic({ object, request }: Write, path: Path): boolean {
  const shape = path.every(isField) && valueAt(request, path) !== undefined ? shapeAt(object, path) : undefined;
  return shape?.list === 'atomic' || shape?.atomicMap === true;
}

/** Whether the server could have made an unexplained change while it defaulted what the request did change. */
export function isDefaulting(write: Write, { path }: Change, explained: Change[]): boolean {
  if (path.some((segment) => DERIVED.has(segment))) return true;
  if (path[0] === 'f:status') return !write.subresource && SELF_ADJUSTING.has(write.object.resource);
  if (path[0] === 'f:metadata') return false;
  if (path[0] === 'f:data' || (endsInList(path) && path.length <= 3)) return false;
  return explained.some((change) => change.path[0] === path[0]);
}

/** `true`: the write proves that it came straight after the version held. `false`: that it did not. */
export function follows(write: Placed, before: Version): boolean | undefined {
  if (write.afterRestore) return false;
  const held = resourceVersionIn(before.object);
  if (write.watched) return write.watched.follows === held || resourceVersionIn(write.response) === held;
  const precondition = preconditionOf(write);
  // After a write whose response is not logged, a newer resourceVersion is no news.
  if (precondition === undefined || (before.doubt && precondition !== held)) return undefined;
  return precondition === held;
}

/** One write raises the generation by one at most. */
export function skipsGeneration(before: Version, after: Version): boolean {
  const [was, is] = [before, after].map(({ object }) => dig(object, 'metadata', 'generation'));
  return typeof was === 'number' && typeof is === 'number' && is > was + 1;
}

function newStamps({ earlier, managed }: Passage): ManagedEntry[] {
  if (earlier.managed.entries.length === 0) return [];
  const stamp = ({ manager, operation, subresource, time }: ManagedEntry): string =>
    `${manager} ${operation} ${subresource} ${time}`;
  const old = new Set(earlier.managed.entries.map(stamp));
  return managed.entries.filter((entry) => !old.has(stamp(entry)) && !SYNTHETIC_MANAGERS.has(entry.manager));
}

/** Who has applied since the version before, other than the writer. An apply with a YAML body leaves only that trace. */
export function unloggedApplier({ write, type }: Request, passage: Passage): string | undefined {
  // A watch's gap is not the log's. Where no query is logged, an apply's own stamp cannot be told from another's.
  if (write.watched || (!write.query && type === 'apply')) return undefined;
  const applies = newStamps(passage).filter(({ operation }) => operation === 'Apply');
  return applies.find(({ manager }) => manager !== managerOf(write))?.manager;
}

/** Whether managedFields bear a new stamp of someone other than the writer. */
export function stampedByAnother(passage: Passage): boolean {
  const { write } = passage;
  const fresh = newStamps(passage).filter(({ subresource }) => subresource === write.subresource);
  return fresh.length > 1 || (write.query !== undefined && fresh.some(({ manager }) => manager !== managerOf(write)));
}
