import type { LossRule } from '../findings/rule.ts';
import { fullName, pathsOf, shortName, victimsOf } from '../findings/wording.ts';
import { NAME_MANAGER } from '../fixes/client-advice.ts';

export const sharedFieldManager: LossRule = {
  name: 'shared-field-manager',
  summary: "Applies under one field manager prune each other's fields",
  wholeObject: true,
  severityOf({ kind, victim, mark, unsigned }, { request, author }) {
    // A watch cannot tell two applies from one that has changed.
    if (unsigned) return undefined;
    if (request.type !== 'apply' || kind !== 'removed' || !mark.applied || victim.manager !== author.manager)
      return undefined;
    return 'medium';
  },
  describe(pruned, { author }) {
    const alternates = pruned[0].victim.user === author.user;
    return {
      title: alternates
        ? `${shortName(author)} prunes its own fields: two applies share the field manager ${author.manager}`
        : `${shortName(author)} pruned fields of ${victimsOf(pruned, shortName)}: both apply as ${author.manager}`,
      explanation: [
        alternates
          ? `${fullName(author)} applies two unrelated sets of fields in turn under one field manager, and this apply pruned ${pathsOf(pruned)}.`
          : `${fullName(author)} pruned ${pathsOf(pruned)}, which ${victimsOf(pruned)} had applied under the same field manager.`,
        'The server takes each apply as all that its field manager wants, and removes what the one before had and this one lacks.',
      ].join(' '),
    };
  },
  advice: ({ client }) => [
    'Give each component, and each set of fields that is applied by itself, its own field manager: an apply removes whatever its manager sent last time and now leaves out.',
    NAME_MANAGER[client],
  ],
};
