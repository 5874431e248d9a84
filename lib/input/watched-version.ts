import * as z from 'zod';
import { isObject, type JsonObject } from '../json/value.ts';
import type { Write } from '../model/write.ts';
import { parseJson, validated } from './damage.ts';
import { areEntries } from './managed-fields.ts';
import { normalTime } from './time.ts';

const name = z.string().regex(/^[^\n]*$/);

/** An item of the watcher's `WatchedVersionList`. It can claim no user and no request: only an audit log knows those. */
const watchedVersionSchema = z.object({
  cluster: name.optional(),
  auditID: z.string(),
  time: z.string().transform(normalTime).pipe(z.string()),
  verb: z.enum(['create', 'update', 'delete']),
  object: z.object({ group: name, resource: name.min(1), namespace: name.optional(), name: name.min(1) }),
  version: z.string().optional(),
  subresource: z.string().optional(),
  user: z.literal(''),
  query: z.object({ fieldManager: z.string().optional() }).optional(),
  code: z.int().min(200).max(299),
  uid: z.string().optional(),
  response: z.custom<JsonObject>(isObject).optional(),
  managedFields: z.string().transform(parseJson).pipe(z.custom<JsonObject[]>(areEntries)).optional(),
  redactionKey: z.string().optional(),
  watched: z.object({ follows: z.string().optional() }),
});

export function watchedVersionOf(record: JsonObject, cluster: string): Write {
  return { ...validated(watchedVersionSchema, record), cluster };
}
