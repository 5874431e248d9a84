// A finalizer went, and a watch does not show whether its owner took it off. The first reason that fits decides.

import { type Author, isAdmission, isController, isKnown } from '../history/author.ts';
import type { Mark } from '../history/ledger.ts';
import { givesWayToStranger } from '../history/unsigned.ts';
import { isFinalizer } from '../history/version.ts';
import { accident, type Case, excused, meant, type Reason } from './case.ts';

export const MAY_BE_OWNER: Reason = meant('writer-unknown', ({ writer }) =>
  isKnown(writer)
    ? 'It put an unrelated one in its place. Two operators may share this field manager, or one has renamed its finalizer: only an audit log tells which.'
    : 'managedFields name no writer, so it may have been its owner: only an audit log tells.',
);

export const UNSIGNED: Reason[] = [
  accident(
    'several-owners',
    'managedFields name no writer, but one write took the finalizers of several controllers, so not all were its own.',
    (facts) => !isKnown(facts.writer) && isControllers(facts.victim, facts.mark) && ownersThatLose(facts).size > 1,
  ),
  excused(
    'owner-lets-go',
    'Only a watch saw it go, at a time when its owner is expected to take it off.',
    ({ terminating, victim }) => terminating || victim.role === 'control-plane',
  ),
  accident(
    'replaced-by-stranger',
    'managedFields name no writer, but the write put an unrelated finalizer in its place.',
    (facts) => !isKnown(facts.writer) && isControllers(facts.victim, facts.mark) && givesWayToStranger(facts, facts),
  ),
];

/** One that came with the object or its manifest is there for whichever controller releases it. */
const isControllers = (victim: Author, mark: Mark): boolean =>
  isKnown(victim) && isController(victim) && !isAdmission(victim) && mark.origin !== 'created';

function ownersThatLose({ changes, write, earlier }: Case): Set<string | undefined> {
  const marks = changes
    .filter(({ path, after }) => after === undefined && isFinalizer(write, path))
    .map(({ path }) => earlier.markOf(path));
  return new Set(marks.filter((mark) => isControllers(mark.author, mark)).map(({ author }) => author.manager));
}
