import { clip } from '../findings/differing.ts';
import type { WriteRule } from '../findings/rule.ts';
import { MOST_CHANGES } from '../findings/shown.ts';
import { sight } from '../findings/sighting.ts';
import { enumerate, fullName, pathsOf, shortName, tipsOf } from '../findings/wording.ts';
import { type Author, isAdmission, isKnown, sameAuthor } from '../history/author.ts';
import { leavesOf } from '../history/diff.ts';
import type { Step } from '../history/step.ts';
import { isFinalizer } from '../history/version.ts';
import { groupBy } from '../json/group-by.ts';
import { type Change, isField, valueAt } from '../json/path.ts';
import { LAST_APPLIED } from '../kubernetes/server.ts';
import { isPrompt } from '../model/settings.ts';

/** What others had put on the object that was last deleted. */
interface Deleted {
  by: Author;
  time: string;
  additions: (Change & { victim: Author })[];
}

const VALUE_LENGTH = 500;

export const lostOnRecreate: WriteRule<Deleted> = {
  name: 'lost-on-recreate',
  summary: 'An object was deleted and created again, without what others had put on it',
  outlivesObject: true,
  concerns: ({ deletion }) => deletion !== undefined && deletion.by.role !== 'control-plane',
  observe(scene) {
    const { step, memory, settings } = scene;
    const { write, author, deletion, after } = step;
    const additions = deletion && lostOnRecreate.concerns(step) ? othersAdditions(step, deletion.by) : [];
    if (deletion && additions.length > 0) memory.set('deleted', { by: deletion.by, time: write.time, additions });
    const deleted = step.fresh ? memory.get('deleted') : undefined;
    if (!deleted || !memory.delete('deleted') || step.outcome !== 'created') return;

    const lost = deleted.additions.filter(({ path }) => valueAt(after, path) === undefined);
    if (!isPrompt(deleted.time, write.time, settings) || deleted.by.user !== author.user || lost.length === 0) return;
    const victims = lost.map(({ victim }) => victim);
    sight(scene, {
      severity: 'low',
      victims,
      losses: lost,
      words: () => ({
        title: `${shortName(author)} created the object anew, without ${tipsOf(lost)}`,
        explanation: `${fullName(author)} deleted the object and created it again. The new one lacks ${pathsOf(lost)}, which ${enumerate(victims.map(fullName))} had put on the old one.`,
      }),
    });
  },
  advice: ({ client, stake }) => [
    `Change the object in place, or put ${stake} in what creates it.`,
    client === 'helm' &&
      'Helm deletes a hook before it runs it again: make the object an ordinary part of the release.',
    client === 'argo-cd' && 'Argo CD deletes an object that is a hook, or that has `Replace=true` with `Force=true`.',
  ],
};

/** Kubernetes and admission put their part on the new object too. */
function othersAdditions({ write, earlier }: Step, owner: Author): Deleted['additions'] {
  if (!earlier) return [];
  const { object } = earlier.version;
  const isAnother = (author: Author): boolean =>
    isKnown(author) &&
    !isAdmission(author) &&
    (!author.role || author.role === 'person') &&
    author.user !== owner.user &&
    !sameAuthor(author, owner) &&
    !sameAuthor(author, earlier.creator);
  const added = leavesOf(write.object, { ...object, status: null }, earlier.managed).flatMap(({ path: leaf }) => {
    const victim = earlier.markOf(leaf).author;
    if (!isAnother(victim) || isFinalizer(write, leaf) || leaf.includes(`f:${LAST_APPLIED}`)) return [];
    // A whole entry of a list reads better than each of its fields.
    const entry = leaf.findIndex(
      (segment, i) => !isField(segment) && sameAuthor(earlier.markOf(leaf.slice(0, i + 1)).author, victim),
    );
    const path = entry < 0 ? leaf : leaf.slice(0, entry + 1);
    return { path, before: clip(valueAt(object, path) ?? null, VALUE_LENGTH), victim };
  });
  return [...groupBy(added, ({ path }) => `${path}`).values()].map(([first]) => first).slice(0, MOST_CHANGES);
}
