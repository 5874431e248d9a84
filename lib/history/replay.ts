import { isObject, type JsonObject } from '../json/value.ts';
import type { Settings } from '../model/settings.ts';
import { succeeded, type Write } from '../model/write.ts';
import { classify } from '../patch/classify.ts';
import { ManagedFields } from '../patch/managed-fields.ts';
import { type Admitted, admissionMark, admit, mutatorAmong } from './admission.ts';
import { authorOfWrite, SERVER } from './author.ts';
import { Authorship } from './authorship.ts';
import { diff } from './diff.ts';
import { follows } from './evidence.ts';
import { spelledAlike } from './hashed-twins.ts';
import { EMPTY_LEDGER, type Marked, withMarks } from './ledger.ts';
import { replayNoted } from './noted.ts';
import { Request } from './request.ts';
import type { Placed } from './restore.ts';
import type { ObjectState } from './state.ts';
import { type Arrival, type Effect, type Step, stepOf } from './step.ts';
import { transition } from './transition.ts';
import { inLightOf } from './unsigned.ts';
import {
  afterUnseenDelete,
  compareResourceVersions,
  isCreatingApply,
  isLastVersion,
  isPartial,
  resourceVersionIn,
  STATUS,
  uidIn,
  type Version,
  versionAfter,
} from './version.ts';

/** What one write did, and the state that it leaves. It changes no argument. */
export const replay = (earlier: ObjectState, logged: Placed, settings: Settings): Step =>
  replayNoted(...spelledAlike(earlier, logged), (state, write) => replayVersion(state, write, settings));

function replayVersion(state: ObjectState, logged: Placed, settings: Settings): Step {
  const heldUid = uidIn(state.version?.object);
  const write: Placed =
    logged.uid !== heldUid && isCreatingApply(logged) ? { ...logged, code: 201 } : inLightOf(state.version, logged);
  const isOther = write.code === 201 ? !write.subresource : Boolean(write.uid && heldUid && write.uid !== heldUid);
  const held = isOther ? undefined : state.version;
  const trusted = held && !held.doubt && follows(write, held) !== false ? held.object : undefined;
  const [author, classification] = [authorOfWrite(write, settings), classify(write, trusted)];
  const request = new Request(write, classification.candidates[0] ?? 'ambiguous', held?.object);
  const earlier = held && new Authorship(state.ledger, held);
  const managed = new ManagedFields(write.managedFields);
  const compare: Arrival['diff'] = (from, to) => diff(write.object, from, to, [earlier?.managed ?? managed, managed]);
  const arrival = { write, author, classification, request, before: held?.object, earlier, managed, diff: compare };
  if (!succeeded(write) || write.dryRun)
    return stepOf(arrival, { outcome: succeeded(write) ? 'unchanged' : 'refused', state });

  const asked =
    write.verb === 'delete' || write.subresource === 'eviction' ? { by: author, time: write.time } : undefined;
  const deletion = (isOther || write.afterRestore ? undefined : state.deletion) ?? asked;
  return stepOf(arrival, effectOf(arrival, { ...state, deletion }, settings));
}

/** Of a write that succeeded. */
function effectOf(arrival: Arrival, state: ObjectState, settings: Settings): Effect {
  const { write, earlier, request } = arrival;
  const held = earlier?.version;
  const next = versionAfter(write, held);
  if (!next) return unseen(write, held, state);
  // A watcher that starts again lists what is already known. Anything else came too late to be placed.
  if (!write.afterRestore && isOutdated(state, held, next)) return { outcome: 'unseen', state };
  const after = next.object;
  const ends = isLastVersion(write, after);
  if (ends && write.verb === 'delete') return ending(state, after);
  if (held && !ends && isSameVersion(held, next, write)) {
    const version = held.doubt && held.doubt !== 'content' ? { ...held, doubt: undefined } : held;
    return { outcome: 'unchanged', after, state: { ...state, version } };
  }

  const sent = (write.code === 201 || write.mutations?.length) && !isPartial(write) ? request.asked : undefined;
  const admitted = isObject(sent) ? arrival.diff(sent, after).map((change) => admit(write, change, after)) : [];
  const effect = earlier
    ? transition({ next, admitted, ...arrival, earlier }, state, settings)
    : beginning(arrival, admitted, state);
  const doubt = doubtAfter(arrival, effect, state);
  const mutator = (write.request === undefined && mutatorAmong(write.mutations)) || effect.state.mutator;
  const left = { ...effect.state, version: doubt === next.doubt ? next : { ...next, doubt }, mutator };
  const afterGap = Boolean(write.afterRestore || effect.afterGap);
  return Object.assign(effect, { after, admitted, afterGap }, ends ? ending(left, after) : { state: left });
}

function doubtAfter({ write, earlier }: Arrival, effect: Effect, { unseenAt }: ObjectState): Version['doubt'] {
  const { afterGap, edits = [], changes = [] } = effect;
  const doubt = earlier?.version.doubt;
  // What was carried over from before the gap is still in doubt.
  if (earlier && isPartial(write) && !write.watched && (afterGap || doubt)) return 'content';
  // A write that names no version has its place by time alone, and may have taken effect after one that was still being
  // answered. The scheduler, for one, can bind a Pod before its creator has the response.
  const mayPrecedeUnseen = unseenAt && (write.receivedAt ?? write.time) < unseenAt && edits.length === changes.length;
  return mayPrecedeUnseen ? (doubt === 'status' ? 'status' : 'everything') : undefined;
}

/** The first whole version after a partial one is news, even under the same resourceVersion. */
const isSameVersion = (held: Version, after: Version, write: Write): boolean =>
  resourceVersionIn(after.object) === resourceVersionIn(held.object) &&
  ((held.object.apiVersion !== undefined && held.doubt !== 'content') || isPartial(write));

function isOutdated(state: ObjectState, held: Version | undefined, after: Version): boolean {
  if (!held) return state.gone !== undefined && state.gone === uidIn(after.object);
  return compareResourceVersions(resourceVersionIn(after.object) ?? '', resourceVersionIn(held.object) ?? '') < 0;
}

/** The first version of an object: its creator's, or of unknown authors if the log begins later. */
function beginning(arrival: Arrival, admitted: Admitted[], state: ObjectState): Effect {
  const { write, author, request, classification, diff } = arrival;
  const created = write.code === 201 || write.verb === 'create';
  const marks: Marked[] = [];
  if (created) {
    const applied = classification.candidates.includes('apply');
    marks.push([[], { author, origin: 'created', applied }]);
    // The server puts its own status in place of the one that was sent, but a Node registers with its own.
    if (write.object.resource !== 'nodes') marks.push([STATUS, { author: SERVER, origin: 'whole' }]);
  } else if (request.type === 'apply' && isObject(write.request)) {
    for (const { path } of diff({}, write.request)) marks.push([path, { author, applied: true }]);
  }
  const additions = admitted.filter(({ path, after }) => after !== undefined && path[0] !== 'f:status');
  for (const added of additions) marks.push([added.path, admissionMark(added, author)]);
  for (const [, mark] of marks) mark.time = write.time;
  const first = { ...state, ledger: withMarks(EMPTY_LEDGER, marks), mutator: undefined, tenders: [], finalizing: [] };
  return { outcome: created ? 'created' : 'unseen', fresh: true, state: first };
}

/** A success whose effect the log does not show. */
function unseen(write: Write, held: Version | undefined, state: ObjectState): Effect {
  if (write.verb === 'delete') {
    const version = held && afterUnseenDelete(write, held);
    return version ? { outcome: 'unseen', state: { ...state, version } } : ending(state, undefined);
  }
  const doubt = write.subresource === 'status' || held?.doubt === 'content' ? (held?.doubt ?? 'status') : 'everything';
  return { outcome: 'unseen', state: { ...state, version: held && { ...held, doubt }, unseenAt: write.time } };
}

/** Only a response is sure that the object has gone: a Pod, for one, outlives its deletion by a grace period. */
function ending(state: ObjectState, after: JsonObject | undefined): Effect {
  const gone = { ...state, gone: uidIn(after), version: undefined, ledger: EMPTY_LEDGER, deletion: undefined };
  return { outcome: 'deleted', after, deletion: state.deletion, state: gone };
}
