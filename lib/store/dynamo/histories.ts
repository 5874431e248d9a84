import type { Segment } from '../../engine/stored-history.ts';
import type { Settings } from '../../model/settings.ts';
import { type Redactor, RULES } from '../../redact/redactor.ts';
import { inCurrentFormat, migratedAsRead } from '../migrations/history-formats.ts';
import { upgrading } from '../migrations/upgrade.ts';
import { objectOf, redacting } from '../redact/rewrite.ts';
import type { HistoryRecord, ObjectUpdate } from '../store.ts';
import { fewAtOnce, inBatches } from './batches.ts';
import { findingRow } from './findings.ts';
import type { Key, Row } from './item.ts';
import { liveRow } from './live-objects.ts';
import { objectAttributes } from './object-index.ts';
import { digest } from './packing.ts';
import { segmentKey, segmentRows } from './segments.ts';
import { type Table, TRANSACTION_ITEMS } from './table.ts';
import { timelineRows } from './timeline.ts';

/** A backfill keeps histories of its own under a `scope`. */
const historyKey = (key: string, scope = '-'): Key => ({ pk: `history#${digest(key)}`, sk: scope });

export interface HistoryValue extends HistoryRecord {
  key: string;
  /** The `name` of the redaction of its last writer. Release 0.1.0 left none, and 0.2.0 one without `RULES`. */
  redaction?: string;
}

/** How new writes are hashed. A history that was hashed otherwise would show changes that nobody made. */
export interface Redaction {
  redactor: Redactor;
  config: Settings;
  name: string;
}

export const redactionOf = (config: Settings, redactor: Redactor): Redaction => ({
  redactor,
  config,
  name: digest(JSON.stringify(config.redact)) + RULES,
});

export interface HistoryOptions {
  scope?: string;
  redaction?: Redaction;
}

export async function readHistories(
  table: Table,
  keys: string[],
  { scope, redaction }: HistoryOptions = {},
): Promise<Map<string, HistoryRecord>> {
  const items = await table.get([...new Set(keys)].map((key) => historyKey(key, scope)));
  const values = await fewAtOnce(
    items,
    async (item) => table.held<HistoryValue>(item) ?? table.value<HistoryValue>(item),
  );
  return new Map(values.map((value) => [value.key, recordOf(value, redaction)]));
}

export async function readSegment(
  table: Table,
  key: string,
  id: string,
  redaction?: Redaction,
): Promise<Segment | undefined> {
  const [item] = await table.get([segmentKey(key, id)]);
  return item && recordOf(await table.value<HistoryValue>(item), redaction).history;
}

function recordOf({ key, redaction: name, ...record }: HistoryValue, redaction?: Redaction): HistoryRecord {
  if (!redaction || name === redaction.name) return migratedAsRead(record);
  return {
    ...record,
    // Only when it is audited, so that a history which cannot be read fails its own object and not the batch.
    get history() {
      return (name?.endsWith(RULES) ? redacting : upgrading)(redaction.redactor, redaction.config).history(
        inCurrentFormat(record.history),
        objectOf(key),
      );
    },
  };
}

export interface CommitOptions extends HistoryOptions {
  /** Called for each update that was applied, even if a later one throws. */
  applied(update: ObjectUpdate): void;
}

/** Returns the keys of the updates that lost to another writer. */
export async function commitObjects(table: Table, updates: ObjectUpdate[], options: CommitOptions): Promise<string[]> {
  const { scope, redaction, applied } = options;
  const lost: string[] = [];
  await fewAtOnce(updates, async (update) => {
    // The timeline goes first, and stays out of the condition so that most updates need no transaction. A crash
    // here leaves entries for writes that did happen, and the redelivery writes them again.
    const timeline = timelineRows(update, scope ? 0 : update.revision);
    const { key, wasLive, expiresAt } = update;
    const live = wasLive || expiresAt ? [] : [liveRow(key)];
    await table.putEach([...timeline, ...segmentRows(update, redaction?.name), ...live]);
    if (await commitObject(table, update, options)) {
      applied(update);
      return wasLive && expiresAt ? table.deleteEach([liveRow(key)]) : undefined;
    }
    await table.deleteEach(timeline);
    lost.push(update.key);
  });
  return lost;
}

async function commitObject(
  table: Table,
  update: ObjectUpdate,
  { scope, redaction }: HistoryOptions,
): Promise<boolean> {
  const { key, revision, history, bookmark, part, expiresAt } = update;
  const size = bookmark?.size ?? part?.json.length;
  const value = { key, revision, history, expiresAt, redaction: redaction?.name };
  const historyRow: Row = {
    ...historyKey(key, scope),
    revision,
    expiresAt,
    attributes: objectAttributes(key),
    value,
    // The object's next writes mostly come to the same instance, which then goes on from where it was.
    hold: size && !expiresAt ? { value: { ...value, bookmark }, size } : undefined,
  };
  const rows = update.findings.map((record) => findingRow(record, scope));
  const [last = [], ...overflow] = inBatches(rows, { items: TRANSACTION_ITEMS - 1 });
  // More findings than a transaction holds go ahead of their history, so that a crash repeats them and loses none.
  for (const findings of overflow) if (!(await table.write(findings, historyRow))) return false;
  return table.write([historyRow, ...last]);
}
