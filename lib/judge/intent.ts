// Did the writer know what it destroyed? It is read from the request, and the first reason that fits decides.

import { isAdmission, isController, sameAuthor } from '../history/author.ts';
import { isSchema } from '../history/diff.ts';
import type { Mark } from '../history/ledger.ts';
import { isLoss, resetsToDefault } from '../history/overwrite.ts';
import { MANIFEST, manifestIn, uidIn } from '../history/version.ts';
import { type Change, endsInList, fields, parentOf, samePath, startsWith, valueAt } from '../json/path.ts';
import { equal, own } from '../json/value.ts';
import { productOf } from '../kubernetes/key-names.ts';
import { isDial } from '../kubernetes/lists.ts';
import { isProbe } from '../model/probe.ts';
import { accident, type Case, isKey, isNamed, meant, type Reason } from './case.ts';
import { mechanism } from './mechanism.ts';

const ONLY_WATCHED = 'A watch does not show the request; `--log` does, if the audit log has it with its body.';
const LOGGED_WITHOUT_BODY =
  'The audit log has the request without its body: to see that, log this kind at the RequestResponse level.';

/** No excuse and no sign of intent can hold for a value that its writer has never heard of. */
export const PLANTED: Reason = accident(
  'planted',
  (facts) =>
    facts.write.request === undefined
      ? `The probe played another controller here, so the write would have done the same to any neighbour's. ${facts.write.user ? LOGGED_WITHOUT_BODY : ONLY_WATCHED}`
      : mechanism(facts),
  (facts) => isProbe(facts.victim) && isLoss(facts),
);

export const UNAWARE: Reason = accident('unaware', mechanism);

/** Whether the write would be the same whatever the other side had done, as one side of a livelock must be. */
export function isBlind(facts: Case, intent: Reason): boolean {
  const { writer, tends, kind, request, whole } = facts;
  // A tool is also the controller of its own kinds, and there it consumes requests.
  if (writer.tool) return !(kind === 'removed' && tends(writer) && request.names(facts));
  return (request.type === 'apply' && whole.isByCreator) || (intent.is === 'accident' && !isNamed(facts));
}

export const INTENT: Reason[] = [
  meant('repair', 'It puts back what an earlier write had destroyed.', ({ kind }) => kind === 'repaired'),
  accident('pruned-in-turn', mechanism, ({ prunedInTurn }) => prunedInTurn),
  meant(
    'schema-by-hand',
    'A person sent this definition, as one does to upgrade it.',
    ({ write, path, writer }) => isSchema(write.object, path) && writer.role === 'person',
  ),
  accident(
    'schema-replaced',
    'Any write to spec.versions replaces every version and its whole schema.',
    ({ write, path, request }) => isSchema(write.object, path) && request.type !== 'apply',
  ),
  meant('new-value', 'It sets another value, which is an edit and no loss.', ({ kind }) => kind === 'edited'),
  meant(
    'own-put-back',
    'It had set this before, and sets it again.',
    ({ kind, mark, writer }) => kind === 'resurrected' && mark.displaced && sameAuthor(mark.displaced.author, writer),
  ),
  // `kubectl patch --type=merge` with one new taint. Every other command shows or names what it changes.
  accident(
    'list-replaced-by-hand',
    mechanism,
    (facts) => facts.writer.byHand && facts.writer.manager === 'kubectl-patch' && makesRoom(facts),
  ),
  meant('one-off-command', 'It was a one-off command, which says what it changes.', ({ writer }) => writer.byHand),
  meant(
    'owner-restores',
    ({ writer }) =>
      `The object's ${writer.tool ? 'manifest' : 'creator'} was put back over a one-off change, which is what it is for.`,
    (facts) => !facts.finalizer && !dropsCount(facts) && undoesEdit(facts),
  ),
  meant(
    'field-adopted',
    'Its field manager took over from the tool that had delivered the object, and does not declare this.',
    prunesAdopted,
  ),
  meant(
    'manifest-superseded',
    'The last applied manifest had declared this, and the write applies the next one in its place.',
    supersedesManifest,
  ),
  meant(
    'object-adopted',
    'The write gives the object a controlling owner, which takes over from whoever had made it.',
    ({ victim, changes, finalizer, kind, path }) =>
      !isController(victim) &&
      !finalizer &&
      !(kind === 'removed' && path[0] === 'f:data') &&
      changes.some(addsController),
  ),
  meant(
    'manager-replaced',
    'The write names another tool in the managed-by label, which takes over from the one that had set this.',
    replacesManager,
  ),
  meant(
    'scaled-up-again',
    'The object had been scaled to 0, and this starts it again.',
    ({ path, before, kind }) => kind === 'reverted' && path.at(-1) === 'f:replicas' && before === 0,
  ),
  accident(
    'reset-to-default',
    ({ request }) =>
      request.type === 'update'
        ? 'The update replaces the whole object, and has the default there, which the server fills in for a copy that lacks the field.'
        : 'The request no longer has the field, so the server reset it to its default.',
    (facts) =>
      isReset(facts) &&
      (isController(facts.victim) || dropsCount(facts)) &&
      (Boolean(facts.writer.tool) || facts.whole.isByCreator || facts.request.type === 'update'),
  ),
  accident(
    'creator-resets',
    ({ request }) =>
      `It created the object, and put its own copy of that part back, with nothing of anyone else's left in it.${request.guarded ? ' Its lock proves that the read was fresh, not that anything looked at it.' : ''}`,
    resetsToOwnCopy,
  ),
  accident('manifest-sent-again', mechanism, resendsManifest),
  accident(
    'null-in-manifest',
    mechanism,
    (facts) => isNamed(facts) && facts.writer.tool !== undefined && !mayHaveDeclared(facts.mark),
  ),
  meant('removal-named', 'The request names what it removes.', isNamed),
  meant(
    'value-named',
    ({ write, request }) =>
      `The request ${/^(scale|resize)$/.test(write.subresource ?? '') ? `goes to /${write.subresource}, which is there to set this` : request.guarded ? 'carries this value under a lock, so it had read the one before' : 'names this field, and the value that it wants there'}.`,
    namesValue,
  ),
  meant('type-switched', 'The write switches a `type`, which takes the fields of the old one along.', followsType),
  meant(
    'changes-only-that',
    ({ write }) => `The write ${write.request === undefined ? 'changed' : 'was locked, and changed'} nothing else.`,
    (facts) => mayHaveLooked(facts) && facts.whole.isSingleMinded,
  ),
  meant('selective-removal', "The write kept others' entries beside it, so it had read them.", isSelective),
  meant(
    'same-product',
    'The write sets another key under the same prefix, so its sender knows what this one is for.',
    setsSibling,
  ),
];

function setsSibling(facts: Case): boolean {
  const prefix = productOf(facts.path);
  const isSibling = ({ path, after }: Change): boolean => after !== undefined && productOf(path) === prefix;
  return prefix !== undefined && mayHaveLooked(facts) && facts.changes.slice(0, 100).some(isSibling);
}

/** It adds to a list, and takes out of it an entry that it does not name. */
const makesRoom = ({ kind, path, whole, request }: Case): boolean =>
  kind === 'removed' &&
  whole.addsBeside(path) &&
  (endsInList(path) ? !request.names({ path }) : request.setsWhole(parentOf(path)));

/** A job that fills in a placeholder, such as a certificate, often does so with `kubectl patch`. That is no edit. */
const fillsIn = ({ victim, writer, after, kind }: Case): boolean =>
  victim.manager === 'kubectl-patch' &&
  victim.role !== 'person' &&
  victim.user !== writer.user &&
  kind === 'reverted' &&
  (typeof after === 'string' ? /^.{0,4}$|place|chang|replac/i.test(after) : after === undefined);

function undoesEdit(facts: Case): boolean {
  const { victim, writer, whole, mark, kind } = facts;
  if (victim.byHand && victim.user === writer.user && (writer.tool || victim.role !== 'person')) return true;
  // What a person created the object with is its manifest, which only another tool's takes the place of.
  if (victim.role === 'person' && victim.tool && writer.tool) return true;
  const isEdit = victim.byHand
    ? !fillsIn(facts)
    : victim.role === 'person' && (mark.origin !== 'created' || writer.tool);
  if (!isEdit || !(writer.tool || whole.isByCreator)) return false;
  if (kind !== 'removed' || isNamed(facts) || healsList(facts)) return true;
  // It has not seen what it never declared and does not name, unless it undoes the rest of that edit too. A pipeline's
  // command is standing configuration, of which a release that replaces the object has never heard.
  return whole.putsBackOver(mark) && (victim.role === 'person' || facts.request.type !== 'update');
}

/** A tool declares a list that is one value, and the write does nothing but put that back. */
const healsList = ({ writer, path, request, whole }: Case): boolean =>
  Boolean(writer.tool) &&
  request.type !== 'update' &&
  endsInList(path) &&
  request.valueAt(parentOf(path)) !== undefined &&
  whole.isSingleMinded;

const addsController = ({ path, before, after }: Change): boolean =>
  path[1] === 'f:ownerReferences' && before === undefined && own(after, 'controller') === true;

const MANAGED_BY = fields('metadata', 'labels', 'app.kubernetes.io/managed-by');

function replacesManager({ victim, changes, finalizer, earlier }: Case): boolean {
  if (finalizer || !sameAuthor(earlier.markOf(MANAGED_BY).author, victim)) return false;
  return changes.some(({ path, before, after }) => before && after && startsWith(path, MANAGED_BY));
}

const isReset = (facts: Case): boolean => facts.kind === 'reverted' && resetsToDefault(facts, facts.victim, facts);

/** A manifest that stops naming the replicas means to leave them to whoever scales, by hand or not, and gets one. */
const dropsCount = (facts: Case): boolean =>
  facts.path.at(-1) === 'f:replicas' &&
  !facts.victim.tool &&
  isReset(facts) &&
  facts.request.valueAt(facts.path) === undefined;

/** As Flux does with what a pipeline's kubectl had set. What anyone else added was never part of a manifest. */
function prunesAdopted(facts: Case): boolean {
  const { kind, request, victim, writer, path } = facts;
  if (request.type !== 'apply' || victim.manager === writer.manager || (kind !== 'removed' && !isReset(facts)))
    return false;
  const { creator, managed } = facts.earlier;
  const wasDelivered =
    victim.tool ??
    (victim.role !== 'person' && (sameAuthor(victim, creator) || (victim.user && victim.user === creator.user)));
  return Boolean(wasDelivered) && managed.ownersOf(path).some(({ manager }) => manager === writer.manager);
}

/** Programs such as Ansible apply as kubectl does, and keep its record of the manifest, whoever runs them. */
function supersedesManifest({ victim, changes, path, after, finalizer, earlier, write }: Case): boolean {
  // A stale copy of the object brings an old record along, without meaning it.
  if (write.verb !== 'patch' || uidIn(write.request)) return false;
  const next = changes.find((change) => samePath(change.path, MANIFEST))?.after;
  if (finalizer || typeof next !== 'string' || earlier.declaredAt(path) === undefined) return false;
  const declared = valueAt(manifestIn(next), path);
  return sameAuthor(earlier.markOf(MANIFEST).author, victim) && equal(declared, after);
}

function resetsToOwnCopy(facts: Case): boolean {
  const { writer, whole, path, before, finalizer, takesAway, kind, request, changes, write } = facts;
  if (!isController(writer) || writer.role === 'control-plane' || !whole.isByCreator) return false;
  if (finalizer || path[0] === 'f:status' || write.subresource || kind === 'resurrected' || isDial(path, before))
    return false;
  // A label or annotation that is all that a patch names is a mark that was meant to be taken off.
  const isBroad = takesAway
    ? !(isNamed(facts) && !request.names({ path: parentOf(path) }) && path[0] === 'f:metadata' && changes.length === 1)
    : request.carries(facts) || isAdmission(facts.victim);
  return isBroad && ((!takesAway && isAdmission(facts.victim)) || !whole.keepsForeignBeside(path));
}

function resendsManifest(facts: Case): boolean {
  const { kind, path, writer, request, victim, whole, before } = facts;
  const isManifest =
    writer.tool !== undefined ||
    (request.type === 'apply' && (isAdmission(victim) || (whole.isByCreator && !isDial(path, before))));
  return kind === 'reverted' && path[0] !== 'f:status' && isManifest && (isController(victim) || fillsIn(facts));
}

function namesValue(facts: Case): boolean {
  const { takesAway, request, write, writer } = facts;
  if (write.subresource === 'scale' || write.subresource === 'resize') return true;
  if (takesAway || write.request === undefined) return false;
  return !request.carries(facts) || (request.guarded && !writer.tool);
}

/** A manifest tool takes its lock without anyone looking. A watch does not show whether there was one. */
const mayHaveLooked = ({ request, write, writer }: Case): boolean =>
  (request.guarded || write.request === undefined) && !writer.tool;

function isSelective(facts: Case): boolean {
  const { path, kind, whole, request } = facts;
  // A client with old types keeps the other fields of a structure too, without having read any.
  const isEntry = endsInList(path) || isKey(path);
  const mayBeStale = !request.guarded && whole.addsBeside(path);
  return kind === 'removed' && isEntry && mayHaveLooked(facts) && !mayBeStale && whole.keepsForeignBeside(path);
}

/** False when the log shows a controller adding the field where there had been nothing. */
const mayHaveDeclared = ({ author, displaced, origin }: Mark): boolean =>
  displaced !== undefined || origin === 'created' || origin === 'inferred' || !isController(author);

/** The fields of a structure go with its `type`. The keys of a map and the entries of a list do not. */
function followsType({ changes, path }: Case): boolean {
  if (endsInList(path) || isKey(path) || changes.length >= 100) return false;
  const isSwitch = ({ path: at, before, after }: Change): boolean =>
    at.at(-1) === 'f:type' && at.length > 1 && before !== undefined && after !== undefined;
  return changes.some((other) => other.path !== path && isSwitch(other) && startsWith(path, parentOf(other.path)));
}
