import { randomBytes } from 'node:crypto';
import type { NamedObject } from '../../kubernetes/object-name.ts';
import { containersOf, isContainerKind } from '../../kubernetes/own-finalizers.ts';
import { byHistory } from '../../kubernetes/relevance.ts';
import { matchesObject } from '../../model/object-ref.ts';
import { Refusal } from '../../model/refusal.ts';
import type { Settings } from '../../model/settings.ts';
import { formatObject, objectKey, type Place, type Write } from '../../model/write.ts';
import { createRedactor } from '../../redact/redactor.ts';
import { counted, listed, printable } from '../../text/format.ts';
import { readInputs } from '../scan/inputs.ts';
import { DEFAULT_CLUSTER } from '../scan/scan.ts';
import { type Search, see, suggestionOf } from '../scan/search.ts';
import { warn } from './output.ts';
import { openSource, type SourceOptions } from './source.ts';

/** The writes of the one object in a log that the user named as `argument`. `contents` are those to what it contains. */
export async function objectInLog(
  argument: string,
  named: NamedObject,
  files: string[],
  flags: SourceOptions,
  { redact }: Settings,
  { withContents = false } = {},
): Promise<Place & { writes: Write[]; contents: Write[] }> {
  const redactor = createRedactor({
    key: randomBytes(32),
    configMaps: redact.configMaps ?? false,
    paths: redact.paths,
  });
  const hasContents = withContents && isContainerKind(named.resource);
  const inputs = await openSource(files, flags, hasContents ? undefined : named);
  const search: Search = { sought: named };
  const writes: Write[] = [];
  const contents: Write[] = [];
  let damaged = 0;
  for await (const batch of readInputs(inputs, { cluster: flags.cluster ?? DEFAULT_CLUSTER, redactor })) {
    for (const write of batch.writes) if (matchesObject(named, write.object)) writes.push(write);
    for (const write of hasContents ? batch.writes : []) {
      if (containersOf(write.object).some((container) => matchesObject(named, container))) contents.push(write);
    }
    for (const write of batch.writes) see(search, write);
    damaged += batch.damaged.length;
  }
  if (damaged > 0) warn(`${counted(damaged, 'record')} could not be read; patchwatch scan says where and why.`);
  const all = [...byHistory(writes).values()].map((own) => ({
    cluster: own[0].cluster,
    object: own[0].object,
    writes: own,
  }));
  const inCluster = all.filter(({ cluster }) => cluster === flags.cluster);
  // A log that names no cluster is simply given that name.
  const found = theOnly(
    inCluster.length > 0 ? inCluster : all,
    argument,
    `The log holds no write to ${argument}.${suggestionOf(search)}`,
  );
  const key = objectKey(found.cluster, found.object);
  const isInIt = ({ cluster, object }: Write): boolean =>
    containersOf(object).some((one) => objectKey(cluster, one) === key);
  return { ...found, contents: contents.filter(isInIt) };
}

/** Refuses with `absence` if there is no candidate, and with their names if there are several. */
export function theOnly<Found extends Place>(candidates: Found[], argument: string, absence: string): Found {
  const [found, other] = candidates;
  if (!found) throw new Refusal(printable(absence));
  if (!other) return found;
  const names = candidates.map(({ cluster, object }) => `${formatObject(object)} in ${cluster}`);
  throw new Refusal(printable(`${argument} may be ${listed(names, 5)}. Name its group, namespace or --cluster.`));
}
