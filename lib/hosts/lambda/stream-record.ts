// A record on the stream is one byte of format, then packed JSON. A backfill's file is packed writes alone.
import { asReceived, asSent, type SentWrite } from '../../model/sent-write.ts';
import type { Write } from '../../model/write.ts';
import type { Activity } from '../../store/activity.ts';
import type { Bucket } from '../../store/dynamo/bucket.ts';
import { checkFormat, FORMAT, inflate, pack, unpack } from '../../store/dynamo/packing.ts';

/** Redacted writes to one object, or what else an ingest call saw. */
export interface Contents {
  writes?: Write[];
  activity?: Activity[];
}

// Kinesis takes 1 MiB, but that is all a shard takes in a second.
const INLINE_BYTES = 256 * 1024;

const record = (value: object): Buffer => Buffer.concat([Buffer.of(FORMAT), pack(value)]);

/** As it is kept in S3, however large. */
export const wholeRecord = (contents: Contents): Uint8Array =>
  record({ ...contents, writes: contents.writes?.map(asSent) });

export async function encodeRecord(contents: Contents, bucket: Bucket): Promise<Uint8Array> {
  const data = wholeRecord(contents);
  if (data.length <= INLINE_BYTES) return data;
  const blob = `records/${crypto.randomUUID()}`;
  await bucket.put(blob, data);
  return record({ blob });
}

/** `bytes` is the inflated size, which tells what the contents weigh in memory. */
export async function decodeRecord(data: Uint8Array, bucket: Bucket): Promise<Contents & { bytes: number }> {
  checkFormat(data[0], 'the record');
  const text = inflate(data.subarray(1));
  const { blob, writes, activity } = JSON.parse(text);
  return blob
    ? decodeRecord(await bucket.get(blob), bucket)
    : { writes: writes?.map(asReceived), activity, bytes: text.length };
}

export const packWrites = (writes: Write[]): Uint8Array => pack(writes.map(asSent));

export const unpackWrites = (file: Uint8Array): Write[] => unpack<SentWrite[]>(file).map(asReceived);
