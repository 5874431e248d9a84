// Overwrites that are no loss: designed hand-offs, and cases where the two parties may well be one.
import { isAdmission, isController, isKnown, sameAuthor } from '../history/author.ts';
import { isSchema } from '../history/diff.ts';
import { isLoss, mayBeStale } from '../history/overwrite.ts';
import { hasTest } from '../history/request.ts';
import { isFinalizer } from '../history/version.ts';
import { equal } from '../json/value.ts';
import type { BuiltInHandoff } from '../kubernetes/handoffs.ts';
import { looksLikePhase, looksLikeRequest, looksLikeStartUpTaint } from '../kubernetes/key-names.ts';
import { isBookkeeping } from '../kubernetes/server.ts';
import { type Case, excused, isNamed, type Reason, shrinks } from './case.ts';
import { givingIn, isDeliberate, lifts, type Read, takingIn } from './handoffs.ts';

const byDesign = (row: BuiltInHandoff | undefined): string =>
  `It is a designed hand-off. ${row?.reason ?? 'The configuration says so'}.`;

export const EXCUSES: Reason<Read>[] = [
  excused(
    'kubernetes-own',
    "Kubernetes' own controllers and plugins are made to work together.",
    ({ writer, victim }) =>
      writer.role === 'control-plane' && (victim.role === 'control-plane' || victim.plugin !== undefined),
  ),
  excused('own-value', "managedFields show that the value was the writer's own.", ({ victim, writer }) =>
    sameAuthor(victim, writer),
  ),
  excused(
    'author-unknown',
    'Its author is not certain, and may be the writer: the log does not prove who set it, and managedFields do not settle that.',
    // Whoever put it there, a person who strips a finalizer from a dying object is forcing.
    ({ victim, finalizer, terminating, kind, writer }) =>
      !isKnown(victim) && !(finalizer && terminating && kind === 'removed' && writer.byHand),
  ),
  excused(
    'object-is-going',
    'The object is being deleted, so only its finalizers still matter.',
    ({ terminating, finalizer }) => terminating && !finalizer,
  ),
  excused(
    'installer-upgrades',
    'The account that installed the CRD upgrades it with another tool, as Helm requires.',
    ({ write, path, victim, writer }) =>
      isSchema(write.object, path) && Boolean(victim.tool && writer.tool) && victim.user === writer.user,
  ),
  excused(
    'bookkeeping',
    'Kubernetes works this note out by itself, and writes it again at once.',
    ({ path }) => isBookkeeping(path),
    'giver',
  ),
  excused(
    'hand-off',
    (facts) => byDesign(takingIn(facts)),
    (facts) => takingIn(facts) !== undefined,
    'taker',
  ),
  excused(
    'life-cycle',
    "Controllers take turns at moving an object's phase, round and round.",
    (facts) => facts.kind === 'reverted' && isPhase(facts) && !mayBeStale(facts, facts),
    'giver',
  ),
  excused(
    'request-consumed',
    'The value asks for something, and is there to be taken away.',
    (facts) => consumesAnnotation(facts) || consumesSwitch(facts),
    'taker',
  ),
  excused(
    'set-anew',
    'The value was handed over before, and the writer sets it anew.',
    (facts) => givingIn(facts) !== undefined || asksAgain(facts),
    'giver',
  ),
  excused(
    'finalizer-declared-again',
    'The writer declares this finalizer, and did not take it from an old copy.',
    ({ finalizer, kind, meant, request }) => finalizer && kind === 'resurrected' && (meant || request.type === 'apply'),
    'giver',
  ),
  excused(
    'finalizer-released',
    'The finalizer was put there on behalf of a controller, which now releases it.',
    releasesDeclared,
    'taker',
  ),
  excused(
    'finalizer-handed-over',
    'The writer tends this object and never had a finalizer on it, so it releases this one for its partner.',
    releasesForPartner,
  ),
  excused(
    'start-up-taint',
    'The taint is there until the node is ready, and the writer lifts it.',
    (facts) =>
      facts.write.object.resource === 'nodes' &&
      isController(facts.writer) &&
      (looksLikeStartUpTaint(facts.path) ? lifts(facts) || picksOut(facts) : liftsRegistered(facts)),
    'taker',
  ),
  excused(
    'one-controller',
    'Writer and author seem to be one controller under two names.',
    (facts) => isLoss(facts) && isController(facts.writer) && mayBeOneController(facts),
  ),
];

/** Outside the status a name proves less, so there the other side must have moved it on through a third value. */
const isPhase = ({ path, mark, after }: Case): boolean =>
  looksLikePhase(path) && (path[0] === 'f:status' || !equal(mark.previous, after));

/** A creator removes whatever its own copy lacks. A controller that is not the creator removes only what it knows. */
function consumesAnnotation(facts: Read): boolean {
  const { kind, path, writer, tends, whole } = facts;
  if (kind !== 'removed' || path[1] !== 'f:annotations') return false;
  if (looksLikeRequest(path))
    return tends(writer) ? isNamed(facts) || isDeliberate(facts) : !writer.tool && isDeliberate(facts);
  return tends(writer) && isController(writer) && isNamed(facts) && !whole.isByCreator;
}

/** A person turns a switch on, and the object's controller turns it off to answer. */
const consumesSwitch = (facts: Read): boolean =>
  facts.path[0] === 'f:spec' &&
  facts.before === true &&
  facts.victim.role === 'person' &&
  facts.tends(facts.writer) &&
  isDeliberate(facts);

function asksAgain(facts: Read): boolean {
  const { kind, path, before, writer, victim, tends, meant } = facts;
  if (writer.tool) return false;
  if (path[0] === 'f:spec') return before === false && writer.role === 'person' && tends(victim);
  if (looksLikeRequest(path)) return isLoss(facts) && isDeliberate(facts);
  const isConsumer = (): boolean => tends(victim) && !sameAuthor(victim, facts.earlier.creator);
  return kind === 'resurrected' && meant && path[1] === 'f:annotations' && isConsumer();
}

function releasesDeclared(facts: Read): boolean {
  const { finalizer, kind, meant, terminating, victim, mark, writer, request, changes, whole, path } = facts;
  if (!finalizer || kind !== 'removed') return false;
  // A controller may be a script. One that forces a deletion does not test which finalizer it takes.
  const isScript = writer.byHand && writer.role !== 'person' && hasTest(request.write) && changes.length === 1;
  const isDeclared = mark.origin === 'created' || isAdmission(victim) || victim.tool || victim.role === 'person';
  // One that empties the list to take off its own has not looked at what else was there.
  const letsThisGo = terminating && shrinks(facts) && (request.guarded || whole.ownEntriesBeside(path).length === 0);
  return Boolean(isDeclared && (isController(writer) || isScript) && (meant || letsThisGo));
}

const picksOut = ({ kind, path, whole }: Case): boolean => kind === 'removed' && whole.keepsForeignBeside(path);

/** An update from a client whose types lack the field looks the same, if it does something else too. */
const liftsRegistered = (facts: Read): boolean =>
  facts.path[1] === 'f:taints' &&
  facts.mark.origin === 'created' &&
  letsGo(facts) &&
  (facts.meant || facts.request.type !== 'update');

const letsGo = (facts: Case): boolean => shrinks(facts) && (facts.request.type !== 'update' || facts.request.guarded);

/** As a CSI sidecar does with the finalizer that the snapshot controller put on. */
function releasesForPartner(facts: Case): boolean {
  const { finalizer, terminating, writer, write, changes, whole, path, tends, hadFinalizer } = facts;
  if (!finalizer || !terminating || !shrinks(facts) || !isController(writer) || !tends(writer) || hadFinalizer)
    return false;
  const finalizers = changes.filter((change) => isFinalizer(write, change.path));
  return finalizers.length === 1 && whole.ownEntriesBeside(path).length === 0;
}

/** A controller's name changes with its binary's, and it often applies under one field manager and updates under another. */
function mayBeOneController(facts: Read): boolean {
  const { path, kind, victim, mark, request, writer, finalizer, terminating, changes, whole } = facts;
  const deliberate =
    facts.meant ||
    (letsGo(facts) && whole.ownEntriesBeside(path).length === 0 && (terminating || changes.length === 1));
  // One account may run two controllers, and a person's kubectl beside them.
  if (victim.user !== undefined && victim.user === writer.user) {
    if (!isController(victim)) return false;
    const usesDefaultName = victim.manager === victim.client || writer.manager === writer.client;
    return victim.client === writer.client && usesDefaultName ? deliberate || request.guarded : finalizer && deliberate;
  }
  // Whoever tries a write beforehand says under which field manager it would be sent.
  if (facts.write.sentAs) return false;
  // With no log to hope for, a live object's finalizer that goes under another name is worth a low finding.
  if (finalizer && !terminating && !writer.user) return false;
  const userUnknown = mark.origin === 'inferred' || (finalizer && !(victim.user && writer.user));
  return userUnknown && deliberate && kind === 'removed' && !victim.role && !isAdmission(victim);
}
