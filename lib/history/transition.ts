// From one version to the next: what each change did to whom, and the mark that it leaves.

import type { Change } from '../json/path.ts';
import { isObject } from '../json/value.ts';
import type { Settings } from '../model/settings.ts';
import { marksAcrossKeys } from './across-keys.ts';
import { type Author, NOBODY_KNOWN, sameAuthor } from './author.ts';
import { causesOf } from './causes.ts';
import { type Edit, editsIn } from './edits.ts';
import { stampedByAnother, unloggedApplier } from './evidence.ts';
import { ledgerAfter, type Mark } from './ledger.ts';
import { type Circumstances, claimsAfter, isLoss } from './overwrite.ts';
import { additionsAfter } from './parts.ts';
import type { ObjectState } from './state.ts';
import type { Effect, Passage } from './step.ts';
import { isFinalizer } from './version.ts';

const MOST_USERS = 16;

export function transition(passage: Passage, state: ObjectState, settings: Settings): Effect {
  const { write, author, classification, earlier, next } = passage;
  const changes = passage.diff(earlier.version.object, next.object);
  const causes = causesOf(passage, changes);
  const { request, requested, others, incomparable, proven } = causes;
  const isConverted = earlier.version.object.apiVersion !== next.object.apiVersion;
  const circumstances: Circumstances = {
    request,
    patchType: classification.type,
    writer: author,
    earlier,
    changes: requested,
    isReshaped: write.note?.changesMore === true || (isConverted && others.some(([{ path }]) => path[0] === 'f:spec')),
    isDisjoint: request.type === 'apply' && !causes.unsure && isDisjoint(passage, requested),
    mutator: state.mutator,
    tends: ({ user = '', manager }: Author): boolean =>
      tenders.includes(user) ||
      earlier.managed.entries.some((entry) => entry.subresource === 'status' && entry.manager === manager),
    hadFinalizer: state.finalizing.includes(author.user ?? ''),
    settings,
  };
  const edits = editsIn(circumstances);
  const isIntended = ({ change, held }: Edit): boolean =>
    change.after !== undefined || sameAuthor(held.author, author) || request.names(change);
  const intended = edits.filter(isIntended).map(({ change }) => change);
  const tends = write.subresource === 'status' || intended.some(({ path }) => path[0] === 'f:status');
  const tenders = tends ? withUser(state.tenders, author) : state.tenders;
  const finalizes = intended.some(({ path, after }) => after !== undefined && isFinalizer(write, path));
  const finalizing = finalizes ? withUser(state.finalizing, author) : state.finalizing;
  const loses = !causes.unsure && edits.some(({ overwrite }) => overwrite && isLoss(overwrite));
  // The last check before blame, and the dearest.
  const stamped = loses && !proven && stampedByAnother(passage);
  const [unsure, afterGap] = [causes.unsure || stamped, causes.afterGap || stamped];

  const own = edits.map((edit): [Change, Mark] => {
    const { change } = edit;
    const carried = !proven && request.carries(change);
    // Across a gap a request may only be repeating, or leaving out, what someone else did.
    const mayBeAnothers = carried || change.after === undefined || !write.request;
    if (unsure) return [change, { author: mayBeAnothers ? NOBODY_KNOWN : author }];
    return [change, markOfEdit(edit, carried, circumstances, passage)];
  });
  const rekeyed = unsure
    ? incomparable.map((change): [Change, Mark] => [change, { author: NOBODY_KNOWN }])
    : marksAcrossKeys(incomparable, request, passage);
  const writes = state.writes + 1;
  const ledger = ledgerAfter(state.ledger, [...own, ...rekeyed, ...others], write.time, writes);
  return {
    outcome: 'changed',
    request,
    changes,
    afterGap,
    unloggedApplier: afterGap ? unloggedApplier(request, passage) : undefined,
    circumstances: unsure ? undefined : circumstances,
    edits,
    intended,
    state: { ...state, writes, ledger, tenders, finalizing },
  };
}

const withUser = (users: string[], { user }: Author): string[] =>
  !user || users.includes(user) ? users : [...users.slice(1 - MOST_USERS), user];

function markOfEdit(edit: Edit, carried: boolean, circumstances: Circumstances, passage: Passage): Mark {
  const { change, held } = edit;
  const { write, author, classification } = passage;
  const displaced = displacedBy(edit, author);
  return {
    author,
    origin: carried ? 'carried' : undefined,
    applied: classification.candidates.includes('apply') || undefined,
    previous: change.before,
    claims: claimsAfter(change, held, circumstances),
    displaced,
    auditID: displaced && write.auditID,
    additions: additionsAfter(change, held, author),
    pruned: (circumstances.isDisjoint && change.after === undefined) || undefined,
  };
}

function displacedBy({ change: { before, after }, held, overwrite }: Edit, writer: Author): Mark['displaced'] {
  const { author, displaced, origin, removedAt } = overwrite?.mark ?? held;
  if (sameAuthor(author, writer)) return before === undefined || after === undefined ? undefined : displaced;
  if (before === undefined && removedAt === undefined) return undefined;
  return { author, value: before, created: origin === 'created' || undefined };
}

/** Whether an apply prunes its manager's fields and declares none of those that the manager had. */
function isDisjoint({ write, author, earlier, diff }: Passage, requested: Change[]): boolean {
  if (!isObject(write.request) || !requested.some(({ after }) => after === undefined)) return false;
  const added = new Set(requested.filter((change) => change.before === undefined).map(({ path }) => `${path}`));
  const wasItsOwn = ({ path }: Change): boolean =>
    !added.has(`${path}`) && earlier.markOf(path).author.manager === author.manager;
  return added.size > 0 && !diff({}, write.request).some(wasItsOwn);
}
