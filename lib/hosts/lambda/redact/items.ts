import type { ObjectRef } from '../../../model/write.ts';
import { findingRow } from '../../../store/dynamo/findings.ts';
import type { HistoryValue } from '../../../store/dynamo/histories.ts';
import type { Item, Row } from '../../../store/dynamo/item.ts';
import { liveRow } from '../../../store/dynamo/live-objects.ts';
import { objectAttributes } from '../../../store/dynamo/object-index.ts';
import type { Table } from '../../../store/dynamo/table.ts';
import type { Kept } from '../../../store/dynamo/timeline.ts';
import { inCurrentFormat } from '../../../store/migrations/history-formats.ts';
import type { FindingRecord } from '../../../store/records.ts';
import { type Changes, differs, objectOf, type Rewrite } from '../../../store/redact/rewrite.ts';
import type { AlertState } from '../../../store/store.ts';

export interface ItemRewrite {
  table: Table;
  rewrite: Rewrite;
  /** For a timeline that has outlived its history, and so does not say which object it is of. */
  rewriteAnyObject: Rewrite;
  dryRun?: boolean;
}

const NO_OBJECT: ObjectRef = { group: '', resource: '', name: '' };

interface Rewritten {
  kind: keyof Changes;
  count: number;
  row: Row;
}

/** Release 0.1.0 indexed no histories, and less of each finding. */
const isIndexedAs = (item: Item, { attributes = {} }: Row): boolean =>
  Object.entries(attributes).every(([name, value]) => item[name] === value);

/** Rewrites items while the other functions go on: a writer that read one before then loses, and reads again. */
export function itemRewriter({
  table,
  rewrite,
  rewriteAnyObject,
  dryRun,
}: ItemRewrite): (item: Item, changes: Changes) => Promise<void> {
  const objects = new Map<string, Promise<ObjectRef | undefined>>();

  /** A backfill's history serves as well as the live one. */
  async function findObject(timeline: string): Promise<ObjectRef | undefined> {
    for await (const item of table.query({ partition: timeline.replace('timeline#', 'history#'), pageSize: 1 })) {
      return objectOf((await table.value<HistoryValue>(item)).key);
    }
  }

  async function rewritten(item: Item): Promise<Rewritten | undefined> {
    const { pk, sk, ttl } = item;
    const revision = item.revision && item.revision + 1;
    const place = { pk, sk, revision, expiresAt: ttl === undefined ? undefined : new Date(ttl * 1000).toISOString() };
    switch (pk.split('#')[0]) {
      case 'history': {
        const value = await table.value<HistoryValue>(item);
        // Release 0.1.0, which named no redaction, did not list the objects that live.
        if (!dryRun && !value.redaction && !value.expiresAt) await table.write([liveRow(value.key)]);
        const stored = inCurrentFormat(value.history);
        const history = rewrite.history(stored, objectOf(value.key));
        const row = { ...place, attributes: objectAttributes(value.key), value: { ...value, revision, history } };
        return { kind: 'histories', count: Number(history !== stored), row };
      }
      case 'segment': {
        const value = await table.value<HistoryValue>(item);
        const stored = inCurrentFormat(value.history);
        const history = rewrite.history(stored, objectOf(value.key));
        const row = { ...place, value: { ...value, history } };
        return { kind: 'others', count: Number(history !== stored), row };
      }
      case 'finding': {
        const record = await table.value<FindingRecord>(item);
        const finding = rewrite.finding(record.finding);
        const row = findingRow({ ...record, revision: record.revision + 1, finding }, item.backfill as string);
        return { kind: 'findings', count: Number(differs(finding, record.finding)), row };
      }
      case 'timeline': {
        if (!objects.has(pk)) objects.set(pk, findObject(pk));
        const [object, entries] = await Promise.all([objects.get(pk), table.value<Kept[]>(item)]);
        const value = entries.map((entry) =>
          'retracted' in entry
            ? entry
            : (object ? rewrite : rewriteAnyObject).timelineEntry(entry, object ?? NO_OBJECT),
        );
        const count = value.filter((entry, i) => differs(entry, entries[i])).length;
        return { kind: 'timelineEntries', count, row: { ...place, value } };
      }
      case 'alert': {
        const state = await table.value<AlertState>(item);
        const value = rewrite.alertState(state);
        return {
          kind: 'others',
          count: Number(differs(value, state)),
          row: { ...place, value: { ...value, revision } },
        };
      }
    }
  }

  return async (first, changes) => {
    for (let item: Item | undefined = first; item; [item] = await table.get([{ pk: first.pk, sk: first.sk }])) {
      const result = await rewritten(item);
      if (!result || (result.count === 0 && isIndexedAs(item, result.row))) return;
      if (!dryRun && !(await table.write([result.row]))) continue;
      changes[result.kind] += result.count;
      return;
    }
  };
}
