// Reads the audit annotations of infra/record-policy.yaml. Each is a resourceVersion, and JSON if there is more to say.

import * as z from 'zod';
import { equal, type JsonObject } from '../json/value.ts';
import { managerNamed } from '../model/actor.ts';
import { NO_VERSION, type Note, RECORD_POLICY } from '../model/note.ts';
import { oneLine } from '../model/object-ref.ts';
import { succeeded, type Write } from '../model/write.ts';
import { parseJson } from './damage.ts';

const PREFIX = `${RECORD_POLICY}/`;
const VERSION = /^(?:0|[1-9]\d{0,18})(?= |$)/;

export const METADATA_MAPS = ['labels', 'annotations'] as const;
export const DATA_MAPS = ['data', 'binaryData'] as const;

const texts = z.array(z.string());
const owners = z.array(z.record(z.string(), z.union([z.string(), z.boolean()])));
/** Keys with a sign each: `-removed +added ~edited =kept`. */
const keys = z.string().optional();
const held = z.array(z.string().regex(/^[fkv]:/)).optional();

const detailsSchema = z.object({
  uid: z.string().min(1),
  kind: z.string(),
  name: z.string().optional(),
  deleted: z.string().optional(),
  grace: z.int().optional(),
  manager: z.string().optional(),
  operations: texts.optional(),
  more: z.literal(true).optional(),
  finalizers: z.tuple([texts, texts]),
  ownerReferences: z.tuple([owners, owners]).optional(),
  labels: keys,
  annotations: keys,
  data: keys,
  binaryData: keys,
  managers: z
    .array(
      z.object({
        manager: z.string(),
        operation: z.string(),
        subresource: z.string().optional(),
        finalizers: held,
        ownerReferences: held,
        labels: held,
        annotations: held,
        data: held,
        binaryData: held,
      }),
    )
    .optional(),
  skipped: texts.optional(),
});

export type NoteDetails = z.infer<typeof detailsSchema>;

export const DRY_RUN = '{"dryRun":true}';

/** Gives a write without bodies its note, and what only the note tells: a generated name, the uid, a dry run. */
export function readNote(write: Write, annotations: JsonObject): void {
  // That of a deletecollection is about its first item alone.
  if (!succeeded(write) || write.verb === 'deletecollection') return;
  const [follows, text] = lastAttempt(annotations, write.code === 201) ?? [];
  if (follows === undefined || text === undefined) return;
  if (text === DRY_RUN) write.dryRun = true;
  if (write.dryRun) return;

  const { data: details } = detailsSchema.safeParse(text && parseJson(text));
  const isAbandoned = write.code === 201 ? follows !== NO_VERSION : !fitsLock(write, follows);
  if (isAbandoned || !details) {
    const saysAll = !isAbandoned && text === '' && follows !== NO_VERSION && write.verb !== 'delete';
    write.note = saysAll ? { follows } : { follows, flaw: 'unreadable' };
    return;
  }
  write.uid = details.uid;
  write.object.name ||= oneLine(details.name);
  // Not every platform logs that an apply has created.
  if (follows === NO_VERSION) write.code = 201;
  write.note = noteOf(follows, details, write.verb === 'delete');
}

const fitsLock = ({ precondition = NO_VERSION }: Write, follows: string): boolean =>
  precondition === NO_VERSION || precondition === follows || follows === NO_VERSION;

/** The server leaves a note for each attempt, and only its last attempt took effect. */
function lastAttempt(annotations: JsonObject, hasCreated: boolean): [follows: string, text: string] | undefined {
  let last: [string, string] | undefined;
  for (const key in annotations) {
    const value = annotations[key];
    if (!key.startsWith(PREFIX) || typeof value !== 'string') continue;
    const [follows] = VERSION.exec(value) ?? [];
    if (follows === undefined) continue;
    const attempt: [string, string] = [follows, value.slice(follows.length + 1)];
    if (hasCreated && follows === NO_VERSION) return attempt;
    // Of two copies, a shipper may have cut one.
    if (!last || BigInt(follows) > BigInt(last[0]) || (follows === last[0] && attempt[1].length > last[1].length))
      last = attempt;
  }
  return last;
}

function noteOf(follows: string, details: NoteDetails, deletes: boolean): Note {
  const { manager, operations = [], more, managers, skipped } = details;
  const [before, after] = [objectIn(details, 0), objectIn(details, 1)];
  const flaw = skipped && !deletes ? 'too-large' : undefined;
  if (follows !== NO_VERSION && !deletes && equal(before, after)) return { follows, flaw };
  return {
    follows,
    before,
    after,
    managedFields: managers?.map(managedEntryOf),
    manager,
    applies: new Set(operations).size === 1 ? operations[0] === 'Apply' : undefined,
    changesMore: more,
    flaw,
  };
}

/** Side 0 is before the write, and 1 is after it. */
function objectIn(details: NoteDetails, side: 0 | 1): JsonObject {
  const { uid, kind, deleted, grace, finalizers, ownerReferences } = details;
  const signs = side === 0 ? /^[-~=]./ : /^[+~=]./;
  const maps = (names: typeof METADATA_MAPS | typeof DATA_MAPS): JsonObject =>
    partsOf(names, details, (signed: string) =>
      Object.fromEntries(
        signed
          .split(' ')
          .flatMap((key) => (signs.test(key) ? [[key.slice(1), (side === 1 && key[0] === '~') || null]] : [])),
      ),
    );
  const metadata = {
    uid,
    ...(deleted && { deletionTimestamp: deleted }),
    ...(grace && { deletionGracePeriodSeconds: grace }),
    finalizers: finalizers[side],
    ...(ownerReferences && { ownerReferences: ownerReferences[side] }),
    ...maps(METADATA_MAPS),
  };
  return { kind, metadata, ...maps(DATA_MAPS) };
}

function managedEntryOf(entry: NonNullable<NoteDetails['managers']>[number]): JsonObject {
  const { operation, subresource } = entry;
  const manager = managerNamed(entry.manager);
  const setOf = (segments: string[]): JsonObject => Object.fromEntries(segments.map((segment) => [segment, {}]));
  const metadata = partsOf([...METADATA_MAPS, 'finalizers', 'ownerReferences'], entry, setOf, 'f:');
  const fieldsV1 = { ...partsOf(DATA_MAPS, entry, setOf, 'f:') };
  // An empty set would claim all that is below it.
  if (Object.keys(metadata).length > 0) fieldsV1['f:metadata'] = metadata;
  return {
    manager,
    operation,
    ...(subresource && { subresource }),
    ...(Object.keys(fieldsV1).length > 0 && { fieldsV1 }),
  };
}

/** The named members that `source` has something in, each read by `read`. */
function partsOf<Name extends string, Part extends { length: number }>(
  names: readonly Name[],
  source: Partial<Record<Name, Part>>,
  read: (part: Part) => JsonObject,
  prefix = '',
): JsonObject {
  return Object.fromEntries(
    names.flatMap((name) => {
      const part = source[name];
      return part?.length ? [[prefix + name, read(part)]] : [];
    }),
  );
}
