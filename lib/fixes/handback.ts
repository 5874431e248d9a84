// Whoever writes a field becomes its manager, so a restore has to hand the field back along with its value.

import { isAdmission, isKnown } from '../history/author.ts';
import { isSchema } from '../history/diff.ts';
import type { Step } from '../history/step.ts';
import { isFinalizer } from '../history/version.ts';
import type { Change } from '../json/path.ts';
import { canonical, equal, itemsOf } from '../json/value.ts';
import type { Judged } from '../judge/verdict.ts';
import type { Victim } from '../model/party-schema.ts';
import { holdsWhole, type ManagedEntry, type ManagedFields } from '../patch/managed-fields.ts';
import { isSharedText } from './shared-text.ts';

/** Why the write that caused a loss rules out a command for it. */
export type Bar = 'meant' | 'mixed' | 'prunes' | 'applied' | 'declared';

/** How one loss may be put back. It is stored in checkpoints as JSON. */
export interface Handback {
  victim?: Victim;
  /** The field manager to write as. Absent: kubectl's own. */
  manager?: string;
  bar?: Bar;
}

/** A lost value. Without a handback, no command puts it back. */
export type Restorable = Change & { handback?: Handback };

function addsItems({ before, after }: Judged): boolean {
  const had = new Set(itemsOf(before).map(canonical));
  return Array.isArray(before) && itemsOf(after).some((item) => !had.has(canonical(item)));
}

const isApply = ({ operation }: ManagedEntry): boolean => operation === 'Apply';

/** Who is to manage the field again, or why no patch can see to that. */
export function handbackOf(loss: Judged, step: Step): Pick<Handback, 'manager' | 'bar'> {
  const { path, before, after, victim, mark } = loss;
  const { managed } = step;
  // What is taken off again has no manager, unless it is part of an atomic list.
  const isPart = !isFinalizer(step.write, path) && managed.entries.some((entry) => holdsWhole(entry, path));
  if (before === undefined && !isPart) return {};
  // Unless the writer merely went back to its own earlier text or list, that also holds edits that it wanted.
  if (
    (isSharedText(loss) || (!isSchema(step.write.object, path) && addsItems(loss))) &&
    !equal(mark.displaced?.value, after)
  )
    return { bar: 'mixed' };
  if (isKnown(victim) && !isAdmission(victim))
    return mayApply(loss, managed) ? { bar: 'applied' } : { manager: victim.manager };

  // Admission manages nothing: what it adds is nobody's, and what it replaces stays the requester's.
  const holders = managed.holdersOf(path);
  if (holders.some(isApply) || step.classification.candidates.includes('apply')) return { bar: 'declared' };
  return after === undefined ? { manager: holders[0]?.manager } : { manager: step.author.manager };
}

/** To the server, a manager's patches and its applies are two owners, and only a whole apply can speak for the second. */
function mayApply({ victim, mark }: Judged, { entries }: ManagedFields): boolean {
  const own = entries.filter(({ manager }) => manager === victim.manager);
  // An author that only managedFields named, and that lost its last field, has left no trace of how it writes.
  return Boolean(mark.applied) || own.some(isApply) || (mark.origin === 'inferred' && own.length === 0);
}
