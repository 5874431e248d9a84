import { compareVersions, MEANINGS, type SchemaChange } from '../findings/crd-meaning.ts';
import type { LossRule, WriteRule } from '../findings/rule.ts';
import { sight } from '../findings/sighting.ts';
import { enumerate, fullName, shortName } from '../findings/wording.ts';
import { definitionAdvice } from '../fixes/definition-advice.ts';
import type { Author } from '../history/author.ts';
import { isCrd, isSchema } from '../history/diff.ts';
import { formatPath } from '../json/path.ts';

const breaksObjects = ({ meaning }: SchemaChange): boolean => meaning === 'tightened' || meaning === 'removed';

/** Helm never upgrades a CRD, so a pipeline does that with kubectl. Only the installer's user could tell them apart. */
const mayBeInstaller = (writer: Author, installer: Author): boolean =>
  installer.user === undefined && installer.tool === 'Helm' && writer.tool === 'kubectl';

function inWords({ path, meaning, before, after }: SchemaChange): string {
  const isBrief = [before, after].every((value) => value !== undefined && typeof value !== 'object');
  return `${path} is ${meaning}${isBrief ? ` from ${before} to ${after}` : ''}`;
}

/** Fields go and nothing comes, as when an older copy is put over a newer. An upgrade may retire a version or a default. */
function isCutBy({ role }: Author, changes: SchemaChange[]): boolean {
  const parts = changes.filter(({ path }) => !path.endsWith('.default'));
  if (role === 'person' || parts.some(({ meaning }) => meaning === 'added')) return false;
  return parts.some(({ meaning, path }) => meaning === 'removed' && path.includes('].schema'));
}

export const crdDrift: LossRule & WriteRule = {
  name: 'crd-drift',
  summary: "A CRD's schema was replaced by someone other than its installer, or by an older copy",
  severityOf({ path, kind, before, after, victim }, { write, author }) {
    if (!isSchema(write.object, path) || kind === 'repaired') return undefined;
    const changes = compareVersions(before, after);
    if (changes.length === 0 || (mayBeInstaller(author, victim) && isCutBy(author, changes))) return undefined;
    return changes.some(breaksObjects) && author.role !== 'person' && !mayBeInstaller(author, victim) ? 'high' : 'low';
  },
  describe([{ before, after, victim }], { author, request }) {
    const changes = compareVersions(before, after);
    const counts = MEANINGS.map((meaning) => [changes.filter((change) => change.meaning === meaning).length, meaning]);
    const summary = counts.filter(([count]) => count).map((count) => count.join(' '));
    const breaking = changes.filter(breaksObjects).map(inWords);
    return {
      title: `${shortName(author)} replaced the schema that ${shortName(victim)} had installed: ${summary.join(', ')}`,
      explanation: [
        `${fullName(author)} replaced the schema that ${fullName(victim)} had installed.`,
        ...(request.type === 'json-patch'
          ? []
          : ['spec.versions is an atomic list, so this write replaced every version and its whole schema.']),
        breaking.length > 0
          ? `Objects that were valid may now be refused, or lose fields: ${enumerate(breaking)}.`
          : 'Every object that was valid still is.',
      ].join(' '),
      changes,
    };
  },
  // A change to its own schema is no overwrite, so the rule looks at the write itself.
  concerns: ({ write, circumstances }) => isCrd(write.object) && circumstances !== undefined,
  observe(scene) {
    const { write, author, edits, overwrites } = scene.step;
    const change = edits.find((edit) => isSchema(write.object, edit.change.path))?.change;
    const isOwn = overwrites.every(({ path, victim }) => path !== change?.path || mayBeInstaller(author, victim));
    const changes = change && isOwn ? compareVersions(change.before, change.after) : [];
    if (!change || !isCutBy(author, changes)) return;
    const cuts = changes.filter(breaksObjects).map(inWords);
    sight(scene, {
      severity: 'high',
      path: formatPath(change.path),
      losses: [change],
      words: () => ({
        title: `${shortName(author)} took fields out of its own schema, and added none`,
        explanation: `${fullName(author)} replaced the schema with one that only has less, as an older copy does. Stored objects lose those fields at their next write: ${enumerate(cuts)}.`,
        changes,
      }),
    });
  },
  advice: definitionAdvice,
};
