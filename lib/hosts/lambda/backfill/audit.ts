import type { Redactor } from '../../../redact/redactor.ts';
import type { Config } from '../../../service/config/config.ts';
import { auditWrites } from '../../../service/pipeline.ts';
import { DAY, isoTime } from '../../../service/service.ts';
import { fewAtOnce } from '../../../store/dynamo/batches.ts';
import type { Bucket } from '../../../store/dynamo/bucket.ts';
import { findingKey } from '../../../store/dynamo/findings.ts';
import {
  commitObjects,
  type Redaction,
  readHistories,
  readSegment,
  redactionOf,
} from '../../../store/dynamo/histories.ts';
import { dynamoStore } from '../../../store/dynamo/store.ts';
import type { Table } from '../../../store/dynamo/table.ts';
import type { ObjectUpdate, Store } from '../../../store/store.ts';
import { unpackWrites } from '../stream-record.ts';
import { type Counts, folderOf, type Task } from './task.ts';

export interface Auditor {
  bucket: Bucket;
  table: Table;
  config: Config;
  redactor: Redactor;
}

/** As long as the job's files. */
const HISTORIES_LAST = 10 * DAY;

/** Audits a lane's files in time order, silently. It yields the task whenever all before its cursor is stored. */
export async function* auditLane(
  { bucket, table, config, redactor }: Auditor,
  task: Task,
  isCheckpointDue: () => boolean,
): AsyncGenerator<Task> {
  const counts = { ...task.counts };
  const store = backfillStore(table, task.job, redactionOf(config, redactor), counts);
  const pipeline = { store, config, clock: Date.now, silent: true };
  for await (const keys of periods(bucket, task)) {
    const files = await fewAtOnce(keys, async (key) => unpackWrites(await bucket.get(key)));
    // An earlier release or configuration may have written them.
    const writes = files.flat().map((write) => redactor.write(write));
    const { failed } = await auditWrites(pipeline, writes);
    counts.audited += writes.length;
    for (const failure of failed) counts.damaged += failure.writes.length;
    if (isCheckpointDue()) yield { ...task, cursor: keys.at(-1), counts: { ...counts } };
  }
  yield { ...task, counts, done: true };
}

async function* periods(bucket: Bucket, { job, lane, cursor }: Task): AsyncGenerator<string[]> {
  const periodOf = (key: string): string => key.slice(0, key.lastIndexOf('/'));
  let keys: string[] = [];
  for await (const { key } of bucket.list(`${folderOf(job)}/writes/${lane}/`, cursor)) {
    if (keys[0] && periodOf(keys[0]) !== periodOf(key)) {
      yield keys;
      keys = [];
    }
    keys.push(key);
  }
  if (keys.length > 0) yield keys;
}

/**
 * The store as a backfill sees it. Its histories are its own, since the live ones would refuse old writes as too late.
 * It leaves alone a finding that the live pipeline or a person has written, and the statistics of what arrives.
 */
function backfillStore(table: Table, job: string, redaction: Redaction, counts: Counts): Store {
  const applied = ({ findings, activity }: ObjectUpdate): void => {
    for (const { withoutBodies } of activity.coverage?.counts ?? []) counts.withoutBodies += withoutBodies;
    counts.findings += findings.filter(({ revision }) => revision === 1).length;
  };
  return {
    ...dynamoStore(table),
    readHistories: (keys) => readHistories(table, keys, { scope: job, redaction }),
    readSegment: (key, id) => readSegment(table, key, id, redaction),
    // Its histories all expire, and the live ones have seen the log's endings themselves.
    listLive: async () => [],
    readIngestState: async () => undefined,
    writeIngestState: async () => true,
    async commit(updates) {
      const known = updates.flatMap(({ findings }) => findings).filter(({ revision }) => revision > 1);
      const items = await table.get(known.map(({ finding }) => findingKey(finding.id)));
      const taken = new Set(items.filter((item) => !item.backfill).map(({ pk }) => pk));
      const own = updates.map((update) => ({
        ...update,
        expiresAt: isoTime(Date.now() + HISTORIES_LAST),
        findings: update.findings.filter(({ finding }) => !taken.has(findingKey(finding.id).pk)),
      }));
      return commitObjects(table, own, { scope: job, redaction, applied });
    },
  };
}
