import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, openSync } from 'node:fs';
import type { Collection } from '../../engine/endings.ts';
import { DEFAULT_SETTINGS } from '../../engine/schemas.ts';
import type { Segment } from '../../engine/stored-history.ts';
import type { TimelineEntry } from '../../engine/timeline-entry.ts';
import { Refusal } from '../../model/refusal.ts';
import { createRedactor } from '../../redact/redactor.ts';
import type { Activity } from '../activity.ts';
import type { BugRecord } from '../bug-record.ts';
import { type FindingFilter, fitsRecord } from '../filter.ts';
import { upgrading } from '../migrations/upgrade.ts';
import type { FindingRecord, Silence } from '../records.ts';
import { objectOf, type Rewrite } from '../redact/rewrite.ts';
import type { AlertState, HistoryRecord, ObjectUpdate, Page, PageRequest, Store } from '../store.ts';
import { listBugsUnderWay, readBugs, writeBug } from './bug-rows.ts';
import { type CommitRows, commitRows, type ObjectRows, rowsOf } from './commit.ts';
import { Connection } from './connection.ts';
import { follows, writeFinding } from './finding-rows.ts';
import { searchFindings } from './finding-search.ts';
import { HeldHistories } from './held-histories.ts';
import { listLive } from './live-objects.ts';
import { StoredRedaction } from './redaction.ts';
import { prune } from './retention.ts';
import { readSegment } from './segments.ts';
import { type Surveys, surveysOver } from './surveys.ts';
import { type TimelineRow, timelineEntryIn } from './timeline-rows.ts';

/** Work that another thread does in a store's place, over a connection of its own. */
export interface Delegated {
  /** The `commitRows` of a store that writes the file, for one that only reads it. */
  commit?: CommitRows;
  writeIngestState?: Store['writeIngestState'];
  surveys?: Surveys;
}

/** Creates or migrates the file as needed, unless it is only to be read. Whoever adds writes uses `openStore`. */
export function openSqliteStore(
  file: string,
  { readOnly = false, surveys }: { readOnly?: boolean } & Pick<Delegated, 'surveys'> = {},
): SqliteStore {
  try {
    if (readOnly && !existsSync(file)) throw new Error('there is no such file');
    // It holds the bodies of a cluster's objects, so it is for its owner alone.
    if (!existsSync(file) && file !== ':memory:') closeSync(openSync(file, 'a', 0o600));
    const connection = new Connection(file, { readOnly });
    const isInClear = readOnly && new StoredRedaction(connection).needsUpgrade;
    return new (isInClear ? UpgradedAsRead : SqliteStore)(connection, { surveys });
  } catch (error) {
    throw new Refusal(`cannot use ${file} as a store: ${(error as Error).message}`, { cause: error });
  }
}

/** The two kinds of state share a table. */
const ingestKey = (key: string): string => `ingest\n${key}`;

/** Each call is one durable transaction. */
export class SqliteStore implements Store {
  readonly #db: Connection;
  readonly #histories: HeldHistories;
  readonly redaction: StoredRedaction;
  readonly commitRows: CommitRows;
  readonly writeIngestState: Store['writeIngestState'];
  readonly tallyBugs: Store['tallyBugs'];
  readonly findObjects: Store['findObjects'];

  constructor(connection: Connection, { commit, writeIngestState, surveys = surveysOver(connection) }: Delegated = {}) {
    this.#db = connection;
    this.#histories = new HeldHistories(connection);
    this.redaction = new StoredRedaction(connection);
    this.writeIngestState =
      writeIngestState ?? ((state) => this.writeAlertState({ ...state, key: ingestKey(state.key) }));
    this.commitRows = commit ?? (async (...rows) => commitRows(connection, ...rows));
    this.tallyBugs = surveys.tallyBugs;
    this.findObjects = surveys.findObjects;
  }

  async readHistories(keys: string[]): Promise<Map<string, HistoryRecord>> {
    const records = new Map<string, HistoryRecord>();
    for (const key of keys) {
      const record = this.#histories.read(key);
      if (record) records.set(key, record);
    }
    return records;
  }

  async commit(updates: ObjectUpdate[], activity: Activity[]): Promise<string[]> {
    const objects = updates.map(rowsOf);
    const ids = await this.commitRows(objects, activity);
    const lost: string[] = [];
    for (const [i, update] of updates.entries()) {
      const id = ids[i];
      if (id) this.#histories.hold(update.key, id, update, (objects[i] as ObjectRows).part);
      else lost.push(update.key);
    }
    return lost;
  }

  async readSegment(key: string, id: string): Promise<Segment | undefined> {
    return readSegment(this.#db, key, id);
  }

  async listLive(collection: Collection): Promise<string[]> {
    return listLive(this.#db, collection);
  }

  async listTimeline(key: string, { limit, after = '~' }: PageRequest): Promise<Page<TimelineEntry>> {
    const rows = this.#db.all<TimelineRow>(
      `SELECT '[' || json_quote(key) || ',' || entry || ']' AS json FROM timeline
       WHERE object = (SELECT id FROM histories WHERE key = ?) AND key < ?
       ORDER BY key DESC LIMIT ?`,
      key,
      after,
      limit + 1,
    );
    return page(rows.map(timelineEntryIn), limit, (entry) => entry.key);
  }

  async listActivity(sinceDay: string): Promise<Activity[]> {
    return this.#db.all('SELECT activity AS json FROM activity WHERE day >= ?', sinceDay);
  }

  async readFindings(ids: string[]): Promise<Map<string, FindingRecord>> {
    const records = this.#db.all<FindingRecord>(
      `SELECT record AS json FROM findings JOIN finding_records USING (serial)
       WHERE id IN (SELECT value FROM json_each(?))`,
      JSON.stringify(ids),
    );
    return new Map(records.map((record) => [record.finding.id, record]));
  }

  async writeFindings(records: FindingRecord[]): Promise<string[]> {
    return this.#db.transaction(() => {
      const lost: string[] = [];
      for (const record of records) {
        if (follows(this.#db, record)) writeFinding(this.#db, record);
        else lost.push(record.finding.id);
      }
      return lost;
    });
  }

  async listFindings(filter: FindingFilter, { limit, after }: PageRequest): Promise<Page<FindingRecord>> {
    return page(searchFindings(this.#db, filter, { limit: limit + 1, after }), limit, (record) => record.position);
  }

  async listOutbox(limit: number): Promise<FindingRecord[]> {
    return this.#db.all(
      `SELECT record AS json FROM findings JOIN finding_records USING (serial)
       WHERE alert_due_at IS NOT NULL ORDER BY alert_due_at LIMIT ?`,
      limit,
    );
  }

  async readBugs(bugs: string[]): Promise<Map<string, BugRecord>> {
    return readBugs(this.#db, bugs);
  }

  async writeBug(record: BugRecord): Promise<boolean> {
    return writeBug(this.#db, record);
  }

  async listBugsUnderWay(): Promise<string[]> {
    return listBugsUnderWay(this.#db);
  }

  async listSilences(): Promise<Silence[]> {
    return this.#db.all('SELECT silence AS json FROM silences');
  }

  async writeSilence(silence: Silence): Promise<void> {
    const row = [silence.id, silence.expiresAt, JSON.stringify(silence)];
    this.#db.transaction(() => this.#db.run('REPLACE INTO silences VALUES (?, ?, ?)', ...row));
  }

  async readAlertState(key: string): Promise<AlertState | undefined> {
    return this.#db.all<AlertState>('SELECT state AS json FROM alert_state WHERE key = ?', key)[0];
  }

  async writeAlertState(state: AlertState): Promise<boolean> {
    const sql = `REPLACE INTO alert_state SELECT ?1, ?2, ?3, ?4
                 WHERE ?2 - 1 = coalesce((SELECT revision FROM alert_state WHERE key = ?1), 0)`;
    const row = [state.key, state.revision, state.expiresAt ?? null, JSON.stringify(state)];
    return this.#db.transaction(() => this.#db.run(sql, ...row)) > 0;
  }

  async readIngestState(key: string): Promise<AlertState | undefined> {
    const state = await this.readAlertState(ingestKey(key));
    return state && { ...state, key };
  }

  /** Drops some of what has expired, and says whether there may be more. */
  prune(now: string): boolean {
    return prune(this.#db, now);
  }

  /** Throws StoreUnavailable once one of the store's files has been deleted or replaced. */
  checkFiles(): void {
    this.#db.checkFiles();
  }

  close(): void {
    this.#db.close();
  }
}

/** A reader cannot upgrade the file and has no key. It gets what the upgrade would leave, under a key of its own. */
class UpgradedAsRead extends SqliteStore {
  readonly #upgrade: Rewrite = upgrading(
    createRedactor({ key: randomBytes(32), configMaps: false, paths: [] }),
    DEFAULT_SETTINGS,
  );
  readonly #record = (record: FindingRecord): FindingRecord => ({
    ...record,
    finding: this.#upgrade.finding(record.finding),
  });

  override async readHistories(keys: string[]): Promise<Map<string, HistoryRecord>> {
    const records = await super.readHistories(keys);
    for (const [key, { history, ...record }] of records)
      records.set(key, { ...record, history: this.#upgrade.history(history, objectOf(key)) });
    return records;
  }

  override async listTimeline(key: string, request: PageRequest): Promise<Page<TimelineEntry>> {
    const found = await super.listTimeline(key, request);
    return { ...found, items: found.items.map((entry) => this.#upgrade.timelineEntry(entry, objectOf(key))) };
  }

  override async readFindings(ids: string[]): Promise<Map<string, FindingRecord>> {
    return new Map([...(await super.readFindings(ids))].map(([id, record]) => [id, this.#record(record)]));
  }

  override async listFindings(filter: FindingFilter, request: PageRequest): Promise<Page<FindingRecord>> {
    // Only the records of such a file know the parties in full, and give the confidence.
    const found = await super.listFindings(
      { ...filter, actor: undefined, victim: undefined, confidence: undefined },
      request,
    );
    return { ...found, items: found.items.map(this.#record).filter((record) => fitsRecord(filter, record)) };
  }
}

/** From one item more than the limit, which tells whether there is a next page. */
function page<Item>(found: Item[], limit: number, keyOf: (item: Item) => string): Page<Item> {
  const items = found.slice(0, limit);
  return found.length > limit ? { items, next: keyOf(items.at(-1) as Item) } : { items };
}
