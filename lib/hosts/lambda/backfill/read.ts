import { randomUUID } from 'node:crypto';
import { type Batch, readBatch, readBatches } from '../../../input/read.ts';
import { groupBy } from '../../../json/group-by.ts';
import { byHistory } from '../../../kubernetes/relevance.ts';
import { Refusal } from '../../../model/refusal.ts';
import { objectKey, type Write } from '../../../model/write.ts';
import type { Redactor } from '../../../redact/redactor.ts';
import { fewAtOnce } from '../../../store/dynamo/batches.ts';
import type { Bucket } from '../../../store/dynamo/bucket.ts';
import { shardOf } from '../../../store/dynamo/packing.ts';
import { eksPages } from '../eks-logs.ts';
import { packWrites } from '../stream-record.ts';
import { folderOf, LANES, type Source, type Task } from './task.ts';

export interface Reader {
  bucket: Bucket;
  openBucket(name: string): Bucket;
  redactor: Redactor;
}

/** A batch of events, or a place from which the lane could go on. */
type Step = Batch | { cursor: string };

const FLUSH_BYTES = 48 * 2 ** 20;

/** Ten minutes of one lane's objects, which is what `audit` holds in memory: `3/2026-01-31T09:4`. */
const periodOf = (write: Write): string =>
  `${shardOf(objectKey(write.cluster, write.object), LANES)}/${write.time.slice(0, 15)}`;

/** Reads a lane's share of the source. It yields the task whenever all before its cursor is in the bucket. */
export async function* readLane(reader: Reader, task: Task, isCheckpointDue: () => boolean): AsyncGenerator<Task> {
  const { source, job } = task;
  const counts = { ...task.counts };
  let held: Write[] = [];
  let bytes = 0;
  const flush = async (): Promise<void> => {
    await fewAtOnce(groupBy(held, periodOf), ([period, writes]) =>
      reader.bucket.put(`${folderOf(job)}/writes/${period}/${randomUUID()}`, packWrites(writes)),
    );
    held = [];
    bytes = 0;
  };

  for await (const step of 'eks' in source ? fromEks(reader, source, task) : fromS3(reader, source, task)) {
    if ('cursor' in step) {
      if (!isCheckpointDue()) continue;
      await flush();
      yield { ...task, cursor: step.cursor, counts: { ...counts } };
      continue;
    }
    counts.events += step.events;
    counts.damaged += step.damaged.length;
    for (const write of [...byHistory(step.writes).values()].flat()) {
      if (!isInRange(write, source)) continue;
      if (!write.cluster) throw new Refusal('these logs do not name their cluster; give its name with --cluster');
      held.push(write);
      bytes += JSON.stringify(write).length;
      counts.writes += 1;
    }
    if (bytes >= FLUSH_BYTES) await flush();
  }
  await flush();
  yield { ...task, counts, done: true };
}

function isInRange({ time }: Write, { since, until }: Source): boolean {
  const at = Date.parse(time);
  return !(since && at < Date.parse(since)) && !(until && at > Date.parse(until));
}

/** Each lane takes an equal part of the time. */
async function* fromEks(
  { redactor }: Reader,
  source: Extract<Source, { eks: string }>,
  task: Task,
): AsyncGenerator<Step> {
  const start = Date.parse(source.since);
  const edge = (lane: number): number => start + Math.floor(((Date.parse(source.until) + 1 - start) * lane) / LANES);
  // CloudWatch includes both ends of a range.
  const range = { since: new Date(edge(task.lane)), until: new Date(edge(task.lane + 1) - 1) };
  if (range.until < range.since) return;
  for await (const { bytes, events, next } of eksPages({ cluster: source.eks, ...range }, task.cursor)) {
    if (events > 0) yield await readBatch(bytes, { cluster: source.eks, redactor });
    if (next) yield { cursor: next };
  }
}

/** Each lane takes the files whose names hash to it. */
async function* fromS3(reader: Reader, source: Extract<Source, { bucket: string }>, task: Task): AsyncGenerator<Step> {
  const logs = reader.openBucket(source.bucket);
  const options = { cluster: source.cluster ?? '', forceCluster: Boolean(source.cluster), redactor: reader.redactor };
  for await (const { key, size } of logs.list(source.prefix, task.cursor)) {
    // CloudWatch leaves this file beside an export.
    if (size === 0 || key.endsWith('aws-logs-write-test') || shardOf(key, LANES) !== task.lane) continue;
    yield* readBatches(await logs.stream(key), options);
    yield { cursor: key };
  }
}
