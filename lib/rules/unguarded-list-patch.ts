import { overwriteKey } from '../findings/losses.ts';
import type { WriteRule } from '../findings/rule.ts';
import { sight } from '../findings/sighting.ts';
import { fullName, shortName } from '../findings/wording.ts';
import { listAdvice } from '../fixes/list-advice.ts';
import { type Author, isKnown, sameAuthor } from '../history/author.ts';
import { isLoss } from '../history/overwrite.ts';
import { Request } from '../history/request.ts';
import { formatPath, type Path, segmentOf, startsWith, valueAt } from '../json/path.ts';
import type { JudgedStep } from '../judge/verdict.ts';
import { SHARED_LISTS } from '../kubernetes/lists.ts';

export const unguardedListPatch: WriteRule = {
  name: 'unguarded-list-patch',
  summary: 'A patch replaces a shared list without a lock',
  concerns: ({ write, author, request, outcome }) =>
    write.verb === 'patch' &&
    write.request !== undefined &&
    outcome !== 'refused' &&
    outcome !== 'created' &&
    author.role !== 'control-plane' &&
    !author.byHand &&
    !request.guarded,
  observe(scene) {
    const { step } = scene;
    const { write, author, before, after } = step;
    for (const { path, keys, resource, usuallyOneAuthor } of SHARED_LISTS) {
      if (resource && resource !== write.object.resource) continue;
      if (!surelyReplaces(step, path) || step.overwrites.some((lost) => isLoss(lost) && startsWith(lost.path, path)))
        continue;
      const list = valueAt(after, path);
      const entries = (Array.isArray(list) ? list : []).map((item) => [...path, segmentOf(item, keys)]);
      const others = entries
        .map(step.authorOf)
        .filter((other: Author) => isKnown(other) && other.role !== 'server' && !sameAuthor(other, author));
      if (usuallyOneAuthor && others.length === 0) continue;
      const change = { path, before: valueAt(before, path), after: list };
      sight(scene, {
        severity: 'low',
        path: formatPath(path),
        victims: others,
        overwritten: [overwriteKey(author, path)],
        words: () => ({
          about: [change],
          title: `${shortName(author)} replaces ${formatPath(path)} without a lock`,
          explanation: `${fullName(author)} patches ${formatPath(path)} as a whole list. The patch has no resourceVersion, so it undoes whatever another client has added to the list or taken from it since it was read.`,
        }),
      });
    }
  },
  wrote: 'list',
  advice: listAdvice,
};

function surelyReplaces({ write, classification, request }: JudgedStep, list: Path): boolean {
  return (
    request.replacesList(list) && classification.candidates.every((type) => new Request(write, type).replacesList(list))
  );
}
