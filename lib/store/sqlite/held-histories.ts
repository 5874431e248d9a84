import { LRUCache } from 'lru-cache';
import { type HistoryPart, withAdditions } from '../../engine/stored-history.ts';
import { migratedAsRead } from '../migrations/history-formats.ts';
import type { HistoryRecord } from '../store.ts';
import type { Connection } from './connection.ts';
import { asJson, inflated } from './packed-text.ts';

/** In characters of JSON. */
const MOST_HELD = 24 * 1024 * 1024;

/** Recent histories as last committed. They need no parsing, and the core can go on from where it left them. */
export class HeldHistories {
  readonly #db: Connection;
  readonly #held = new LRUCache<string, HistoryRecord & { id: number; size: number }>({
    maxSize: MOST_HELD,
    sizeCalculation: ({ size }) => size,
  });

  constructor(db: Connection) {
    this.#db = db;
  }

  /** Another program may have written the file, so it is always asked whether what is held is current. */
  read(key: string): HistoryRecord | undefined {
    const held = this.#held.get(key);
    const row = this.#db.row<[number, string | null, string | null]>(
      `SELECT revision, expires_at, iif(id = ? AND revision = ?, NULL, (
         SELECT group_concat(${asJson('part')}) FROM (SELECT part FROM history_parts WHERE object = id ORDER BY revision)
       )) FROM histories WHERE key = ?`,
      held?.id ?? null,
      held?.revision ?? null,
      key,
    );
    if (!row) return undefined;
    const [revision, expiresAt, parts] = row;
    const [first, ...additions] = parts ? JSON.parse(`[${parts}]`).map(inflated) : [held?.history];
    const history = additions.length > 0 ? withAdditions(first, additions) : first;
    const bookmark = parts ? undefined : held?.bookmark;
    return migratedAsRead({ revision, expiresAt: expiresAt ?? undefined, history, bookmark });
  }

  hold(key: string, id: number, { revision, history, bookmark }: HistoryRecord, { json, isWhole }: HistoryPart): void {
    const before = isWhole ? 0 : this.#held.get(key)?.size;
    if (before !== undefined) this.#held.set(key, { id, revision, history, bookmark, size: before + json.length });
  }
}
