// An object's history from a store or a service. A file is asked through the API's own code, so both answer alike.

import { historyOfEntries, type ObjectHistory } from '../../engine/object-history.ts';
import { findingSchema } from '../../engine/schemas.ts';
import type { NamedObject } from '../../kubernetes/object-name.ts';
import { matchesObject } from '../../model/object-ref.ts';
import { Refusal } from '../../model/refusal.ts';
import { objectKey, type Place } from '../../model/write.ts';
import { apiGet } from '../../service/api/client.ts';
import { findingPage } from '../../service/api/findings.ts';
import { objectPage, timelinePage } from '../../service/api/objects.ts';
import { findingQuerySchema, objectQuerySchema, timelineQuerySchema } from '../../service/api/requests.ts';
import * as schemas from '../../service/api/schemas.ts';
import type { Config } from '../../service/config/config.ts';
import { openSqliteStore } from '../../store/sqlite/store.ts';
import { printable } from '../../text/format.ts';
import { type Search, see, suggestionOf } from '../scan/search.ts';
import { theOnly } from './object-log.ts';

type Query = Record<string, string | undefined>;
type Lister<Item> = (query: Query) => Promise<{ items: Item[]; nextCursor?: string }>;

interface Source {
  name: 'store' | 'service';
  objects: Lister<Place>;
  timeline: Lister<schemas.TimelinePage['items'][number]>;
  findings: Lister<schemas.ApiFinding>;
}

export interface Sought {
  argument: string;
  named: NamedObject;
  cluster?: string;
}

export function historyAtUrl(url: string, sought: Sought): Promise<ObjectHistory> {
  const token = process.env.PATCHWATCH_API_TOKEN;
  return historyIn(sought, {
    name: 'service',
    objects: (query) => apiGet(url, token, '/v1/objects', schemas.objectPageSchema, query),
    timeline: (query) => apiGet(url, token, '/v1/timeline', schemas.timelinePageSchema, query),
    findings: (query) => apiGet(url, token, '/v1/findings', schemas.findingPageSchema, query),
  });
}

export async function historyInStore(file: string, config: Config, sought: Sought): Promise<ObjectHistory> {
  const service = { store: openSqliteStore(file, { readOnly: true }), config, clock: Date.now };
  try {
    return await historyIn(sought, {
      name: 'store',
      objects: (query) => objectPage(service, objectQuerySchema.parse(query)),
      timeline: (query) => timelinePage(service, timelineQuerySchema.parse(query)),
      findings: (query) => findingPage(service, findingQuerySchema.parse(query)),
    });
  } finally {
    service.store.close();
  }
}

async function historyIn(sought: Sought, source: Source): Promise<ObjectHistory> {
  const { cluster, object } = await placeOf(sought, source);
  const { group, ...place } = { cluster, ...object };
  const entries = await everything(source.timeline, { ...place, group, limit: '1000' });
  const findings = await everything(source.findings, { ...place, limit: '200' });
  const own = findings.filter((one) => objectKey(one.cluster, one.object) === objectKey(cluster, object));
  // Without what only a service knows, such as triage.
  return historyOfEntries(
    { cluster, object },
    entries.reverse(),
    own.map((one) => findingSchema.parse(one)),
  );
}

async function placeOf({ argument, named, cluster }: Sought, source: Source): Promise<Place> {
  const [name] = named.name.split('*');
  if (!name) throw new Refusal(printable(`A ${source.name} needs the start of the name, which ${argument} lacks.`));
  const namespace = named.namespace?.includes('*') ? undefined : named.namespace;
  const alike = await everything(source.objects, { name, cluster, namespace, resource: named.resource, limit: '200' });
  const places = alike.filter(({ object }) => matchesObject(named, object));
  const search: Search = { sought: named };
  // Near names are looked for among those that begin alike, and among other kinds and namespaces.
  const wider = [{ name: name.slice(0, 1), namespace, resource: named.resource }, { name: name.slice(0, 3) }, { name }];
  for (const query of places.length === 0 ? wider : [])
    for (const near of (await source.objects({ ...query, cluster, limit: '200' })).items) see(search, near);
  return theOnly(places, argument, `The ${source.name} holds no write to ${argument}.${suggestionOf(search)}`);
}

async function everything<Item>(list: Lister<Item>, query: Query): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  do {
    const page = await list({ ...query, cursor });
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}
