import { randomUUID } from 'node:crypto';
import type { Bucket } from './bucket.ts';
import { checkFormat, FORMAT, pack, unpack } from './packing.ts';

export interface Key {
  pk: string;
  sk: string;
}

/** What the store asks to be written. */
export interface Row extends Key {
  value: unknown;
  /** Makes the write conditional: 1 only where there is none, n only over n - 1. */
  revision?: number | undefined;
  expiresAt?: string | undefined;
  /** Kept outside the value, for indexes. */
  attributes?: Record<string, unknown>;
  /** What `Table.held` gives back for as long as this write is the item's last, and its length as JSON. */
  hold?: { value: unknown; size: number };
}

/** A row as DynamoDB holds it. Its value is packed in `body`, or in the S3 object `blob`. */
export interface Item extends Key {
  format: number;
  /** Unique to one write, so that a retry of that write recognises its own success. */
  writer: string;
  revision?: number;
  ttl?: number;
  body?: Uint8Array;
  blob?: { key: string; version?: string };
  [attribute: string]: unknown;
}

// An S3 put costs as much as eight kilobytes of DynamoDB writes, so values move long before an item's 400 KB.
// This also keeps a full transaction under its 4 MB, and a busy object from heating its partition.
const INLINE_BYTES = 16 * 1024;

export async function toItem({ value, expiresAt, attributes, hold: _, ...row }: Row, bucket: Bucket): Promise<Item> {
  const writer = randomUUID();
  const ttl = expiresAt === undefined ? undefined : Math.ceil(Date.parse(expiresAt) / 1000);
  const item = { ...attributes, ...row, format: FORMAT, writer, ttl };
  const body = pack(value);
  if (body.length <= INLINE_BYTES) return { ...item, body };
  // TTL removes an item without telling anyone, so lifecycle rules remove what does not lie under `lasting/`.
  const expiring = row.pk.startsWith('segment#') ? 'segments' : 'expiring';
  const key = `items/${ttl === undefined ? 'lasting' : expiring}/${writer}`;
  return { ...item, blob: { key, version: await bucket.put(key, body) } };
}

export async function fromItem<Value>({ format, body, blob }: Item, bucket: Bucket): Promise<Value> {
  checkFormat(format, 'an item of the table');
  // By version, which outlives the object's deletion: a concurrent writer or a restored table cannot leave it dangling.
  return unpack(blob ? await bucket.get(blob.key, blob.version) : (body as Uint8Array));
}
