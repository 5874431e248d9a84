import { quote } from 'shlex';
import { FINALIZERS, isTerminating, NAMESPACE_FINALIZERS, uidIn } from '../history/version.ts';
import { groupBy } from '../json/group-by.ts';
import { type Change, fields, formatPath, startsWith, valueAt } from '../json/path.ts';
import { equal, type Json, type JsonObject, textAt } from '../json/value.ts';
import { decidesAccess } from '../kubernetes/access.ts';
import { isBuiltIn } from '../kubernetes/shape.ts';
import type { Fix, RuleName } from '../model/finding.ts';
import { isUnrecorded } from '../model/note.ts';
import type { ObjectRef } from '../model/write.ts';
import { applyJsonPatch } from '../patch/json-patch.ts';
import { fits, guardedPatch } from './guarded-patch.ts';
import type { Bar, Restorable } from './handback.ts';
import { evictsPods, isHashed, isRounded, leadsToDeletion, takesReplicas } from './harm.ts';
import { ownerCheck, patchCommand } from './kubectl-command.ts';
import { MAX_BODY_CHARS, MAX_EDITS } from './limits.ts';
import type { Damage } from './offence.ts';
import { rewriteSteps } from './rewrite-steps.ts';
import { undoWarning } from './undo-warning.ts';

type Restore = Pick<Fix, 'restore' | 'restoreNote'>;

const POD_TEMPLATE = fields('spec', 'template');
const OWNERS = fields('metadata', 'ownerReferences');
const LOSE_NOTHING: RuleName[] = ['rejected-write-loop', 'noop-write-loop', 'unguarded-list-patch'];
const TOO_LONG = 'Too much was lost for one command. Have each author write its values again.';
export const FIGHT_NOTE =
  'A fight has no right side, so there is no command. Once one side stops, the other sets its value.';
export const ACCESS_NOTE =
  'The earlier value may grant access that was revoked on purpose, so there is no command. If it is still wanted, have its author write it again.';
export const UNKNOWN_OWNER_NOTE =
  'It is not known how the field was managed, so a patch could break the next write of its author.';

const BARS: Record<Bar, (steps: string) => string> = {
  meant: () => 'The change may well have been meant, so no command undoes it.',
  mixed: () => 'The newer value has edits of its own, which the earlier one would undo: add what was lost by hand.',
  prunes: () =>
    'The newer schema adds fields, which the earlier one would prune from stored objects: install one that has both.',
  applied: (steps) =>
    `There is no command, since the victim may use server-side apply. A patch would give the field a second owner, and the victim's later applies could not change or remove it. ${steps}`,
  declared: (steps) => `After a patch, the next server-side apply of the manifest could fail with a conflict. ${steps}`,
};

const isFinalizer = ({ path }: Change): boolean =>
  startsWith(path, FINALIZERS) || startsWith(path, NAMESPACE_FINALIZERS);
const isEmpty = (value: Json | undefined): boolean =>
  Array.isArray(value) ? value.length === 0 : (value ?? null) === null;
const isUnder = (section: string, { path }: Change): boolean => startsWith(path, fields(section));

/** A kubectl command that puts back what is still lost, under its former manager, or else what to do instead. */
export function restore(damage: Damage): Restore {
  const { rule, object, current, losses } = damage;
  if (LOSE_NOTHING.includes(rule) || losses.length === 0) return {};
  if (rule === 'field-fight') return { restoreNote: FIGHT_NOTE };
  const leak = losses.some((loss) => isFinalizer(loss) && loss.before !== undefined)
    ? " Check by hand for what the finalizer's controller would have cleaned up."
    : '';
  if (!current) return { restoreNote: `The object is gone, so nothing can be restored.${leak}` };
  if (rule === 'webhook-dropped-field') {
    return { restoreNote: 'The webhook would drop the field again. Once it is fixed, send the same request again.' };
  }
  if (losses.length > MAX_EDITS) return { restoreNote: TOO_LONG };

  const lost = losses.filter(({ path, before }) => !equal(valueAt(current, path), before));
  const obstacles = lost.map((loss) => obstacle(object, current, loss));
  const restorable = lost.filter((_, index) => obstacles[index] === undefined);
  const reasons = [...new Set(obstacles.filter((reason) => reason !== undefined))].join(' ');
  if (restorable.length === 0) return reasons ? { restoreNote: reasons + (isTerminating(current) ? leak : '') } : {};

  const command = commandFor(damage, current, restorable);
  if (!command)
    return { restoreNote: 'This cannot be put in a command safely. Have each author write its value again.' };
  if (command.length > MAX_BODY_CHARS) return { restoreNote: TOO_LONG };
  const notes = [
    reasons && `It restores ${restorable.length} of ${lost.length} losses. ${reasons}`,
    restorable.some(({ path }) => startsWith(path, POD_TEMPLATE)) &&
      'It changes the template, which may start a rollout.',
    undoWarning(
      damage,
      current,
      restorable.map(({ path }) => path),
    ),
  ].filter(Boolean);
  return { restore: command, ...(notes.length > 0 && { restoreNote: notes.join(' ') }) };
}

/** Why this loss cannot be put back, if it cannot. */
function obstacle(object: ObjectRef, current: JsonObject, loss: Restorable): string | undefined {
  // Taking a resurrected finalizer off again is just what a stuck deletion needs.
  const unblocks = isFinalizer(loss) && loss.before === undefined;
  if (isTerminating(current) && !unblocks) return 'The object is being deleted, so nothing can be put back.';
  const now = valueAt(current, loss.path);
  if (!fits(current, loss) || (!isEmpty(now) && !equal(now, loss.after)))
    return 'A later write changed the same field.';
  if (isImmutable(object, current, loss))
    return 'The field cannot be changed on this object, so only its successor can have it.';
  const { handback } = loss;
  const steps = rewriteSteps(object, handback?.victim);
  if (handback?.bar === 'meant') return BARS.meant(steps);
  if (unblocks) return undefined;
  if (decidesAccess(object, formatPath(loss.path))) return ACCESS_NOTE;
  if (leadsToDeletion(loss)) return `The earlier value can have something deleted, so check that first. ${steps}`;
  if (takesReplicas(loss, now)) return 'The earlier value may take away replicas: set the number that is needed now.';
  if (evictsPods(loss)) return `The taint would evict running Pods, so check that it is still needed. ${steps}`;
  if (!handback) return `${UNKNOWN_OWNER_NOTE} ${steps}`;
  if (handback.bar) return BARS[handback.bar](steps);
  if (isUnrecorded(loss.before)) return `The record policy notes no value, so no command can hold it. ${steps}`;
  if (isHashed(loss))
    return `The value is hashed, wholly or in part, so no command can hold it.${rescan(object)} ${steps}`;
  return isRounded(loss.before) ? `A number in it is too large to be read exactly. ${steps}` : undefined;
}

/** A Secret's values are never shown. */
function rescan({ group, resource, namespace, name }: ObjectRef): string {
  if (group === '' && resource === 'secrets') return '';
  const object = [group ? `${resource}.${group}` : resource, namespace, name].filter(Boolean).join('/');
  return ` Run \`patchwatch scan --show-values --object ${quote(object)}\` on the audit log to get the command.`;
}

const MUTABLE_IN_POD = /^spec\.(?:tolerations|activeDeadlineSeconds|(?:initC|c)ontainers\[[^\]]*\]\.image$)/;

function isImmutable({ group, resource }: ObjectRef, current: JsonObject, loss: Change): boolean {
  if (isUnder('metadata', loss) || isUnder('status', loss)) return false;
  if (group === '' && resource === 'pods') return !MUTABLE_IN_POD.test(formatPath(loss.path));
  return group === '' && current.immutable === true;
}

/** One patch for each manager and subresource. Each runs only if the owners that it names exist, and the one before ran. */
function commandFor(
  { object, subresource, before }: Damage,
  current: JsonObject,
  losses: Restorable[],
): string | undefined {
  const uid = uidIn(current);
  if (!uid) return undefined;
  const version = textAt(current, 'apiVersion')?.split(`${object.group}/`)[1];
  // A custom resource has a status subresource only if its CRD asks for one, which the offending write shows.
  const hasStatus = isBuiltIn(object) || subresource === 'status';
  const routeOf = (loss: Restorable) => ({
    manager: loss.handback?.manager,
    subresource: hasStatus && isUnder('status', loss) ? 'status' : undefined,
  });

  const commands = losses
    .filter(({ path }) => startsWith(path, OWNERS) && path.length <= OWNERS.length + 1)
    .flatMap((loss) => [loss.before ?? []].flat())
    .map((reference) => ownerCheck(object, reference));
  let draft = current;
  for (const group of groupBy(losses, (loss) => JSON.stringify(routeOf(loss))).values()) {
    const edits = group.map((loss) => ({ path: loss.path, value: loss.before, orderFrom: before }));
    const operations = [{ op: 'test', path: '/metadata/uid', value: uid }, ...guardedPatch(draft, edits)];
    // Nobody knows the resourceVersion that the patch before will leave.
    if (draft !== current && operations.some(({ path }) => path === '/metadata/resourceVersion')) return undefined;
    commands.push(patchCommand(object, version, operations, routeOf(group[0])));
    draft = (applyJsonPatch(draft, operations) ?? { ...draft }) as JsonObject;
  }
  return commands.includes(undefined) ? undefined : commands.join(' && ');
}
