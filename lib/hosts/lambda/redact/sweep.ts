// Visits all that a deployment has stored, a page at a time: the table, and then the writes that wait in the bucket.

import type { Settings } from '../../../model/settings.ts';
import { uniform } from '../../../model/uniform.ts';
import type { Redactor } from '../../../redact/redactor.ts';
import { fewAtOnce } from '../../../store/dynamo/batches.ts';
import type { Bucket } from '../../../store/dynamo/bucket.ts';
import type { Key } from '../../../store/dynamo/item.ts';
import type { Table } from '../../../store/dynamo/table.ts';
import { type Changes, differs, NO_CHANGES, type Rewrite } from '../../../store/redact/rewrite.ts';
import { decodeRecord, packWrites, unpackWrites, wholeRecord } from '../stream-record.ts';
import { itemRewriter } from './items.ts';

export interface Sweeper {
  table: Table;
  bucket: Bucket;
  config: Settings;
  redactor: Redactor;
  /** The same, with each of the user's paths for every object. */
  anyObjectRedactor: Redactor;
  /** False once the call should say how far it has come. */
  hasTime(): boolean;
}

export interface Progress {
  changes: Changes;
  /** The last item or file that is done. Absent at the start. */
  after?: Key | string;
  done?: boolean;
}

export const START: Progress = { changes: NO_CHANGES };

const ITEMS_IN_A_PAGE = 200;

/** Goes on from `from` until it is done or out of time, and yields after each page. */
export async function* sweep(
  sweeper: Sweeper,
  rewriting: (redactor: Redactor, settings: Settings) => Rewrite,
  from: Progress,
  { dryRun = false } = {},
): AsyncGenerator<Progress> {
  const { table, bucket, config, redactor, anyObjectRedactor, hasTime } = sweeper;
  const changes = { ...from.changes };
  let { after } = from;

  const rewriteItem = itemRewriter({
    table,
    rewrite: rewriting(redactor, config),
    rewriteAnyObject: rewriting(anyObjectRedactor, config),
    dryRun,
  });
  while (typeof after !== 'string') {
    const { items, next } = await table.scan(ITEMS_IN_A_PAGE, after);
    await fewAtOnce(items, (item) => rewriteItem(item, changes));
    after = next ?? '';
    yield { changes: { ...changes }, after };
    if (!hasTime()) return;
  }

  for (const prefix of ['backfill/', 'records/']) {
    for await (const { key } of bucket.list(prefix, after || undefined)) {
      if (!/^(records|backfill\/[^/]+\/writes)\//.test(key)) continue;
      const { body, version } = await bucket.read(key);
      const redacted = await redactFile(sweeper, key, body);
      if (redacted) changes.others += 1;
      if (redacted && !dryRun) {
        await bucket.put(key, redacted);
        if (version) await bucket.delete(key, version);
      }
      if (hasTime()) continue;
      yield { changes, after: key };
      return;
    }
  }
  yield { changes, done: true };
}

/** Nothing, if the file needs no change. */
async function redactFile({ bucket, redactor }: Sweeper, key: string, body: Buffer): Promise<Uint8Array | undefined> {
  const isRecord = key.startsWith('records/');
  const { writes: clear = [], activity } = isRecord
    ? await decodeRecord(body, bucket)
    : { writes: unpackWrites(body), activity: undefined };
  const writes = clear.map((write) => redactor.write(write));
  if (!differs(writes, clear.map(uniform))) return undefined;
  return isRecord ? wholeRecord({ writes, activity }) : packWrites(writes);
}
