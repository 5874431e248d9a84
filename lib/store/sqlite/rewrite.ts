import type { Segment } from '../../engine/stored-history.ts';
import type { TimelineEntry } from '../../engine/timeline-entry.ts';
import type { FindingRecord } from '../records.ts';
import { type Changes, differs, NO_CHANGES, objectOf, type Rewrite } from '../redact/rewrite.ts';
import type { AlertState } from '../store.ts';
import type { Connection, Value } from './connection.ts';
import { facetOf } from './facets.ts';
import { HeldHistories } from './held-histories.ts';
import { deflated } from './packed-text.ts';
import { readSegment } from './segments.ts';

const ROWS_IN_A_TRANSACTION = 500;

/**
 * Rewrites every record, and then the file, whose free pages and journal hold what was ever replaced. It needs the
 * store to itself, so revisions can stay as they are.
 */
export function rewriteStore(db: Connection, rewrite: Rewrite): Changes {
  return db.exclusively(() => {
    const changes = rewriteRecords(db, rewrite, { dryRun: false });
    db.compact();
    return changes;
  });
}

export function rewriteRecords(db: Connection, rewrite: Rewrite, { dryRun }: { dryRun: boolean }): Changes {
  const changes = { ...NO_CHANGES };
  const histories = new HeldHistories(db);

  /** `change` writes by way of `write`, if it has anything to write. */
  function each<Row>(table: string, json: string, change: (row: Row, id: number) => void): void {
    const sql = `SELECT '[' || rowid || ',' || ${json} || ']' AS json FROM ${table} WHERE rowid > ? ORDER BY rowid LIMIT ?`;
    for (let after: number | undefined = 0; after !== undefined; ) {
      const rows: [number, Row][] = db.all(sql, after, ROWS_IN_A_TRANSACTION);
      const work = (): void => {
        for (const [id, row] of rows) change(row, id);
      };
      if (dryRun) work();
      else db.transaction(work);
      after = rows.at(-1)?.[0];
    }
  }
  const write = (sql: string, ...values: Value[]): unknown => dryRun || db.write(sql, ...values);
  function update(kind: keyof Changes, place: string, id: number, before: unknown, after: unknown): void {
    if (!differs(before, after)) return;
    changes[kind] += 1;
    write(`UPDATE ${place} = ? WHERE rowid = ?`, JSON.stringify(after), id);
  }

  each<string>('histories', 'json_quote(key)', (key, id) => {
    const { revision = 0, history: stored } = histories.read(key) ?? {};
    const history = stored && rewrite.history(stored, objectOf(key));
    if (history === stored) return;
    changes.histories += 1;
    write('DELETE FROM history_parts WHERE object = ?', id);
    write('INSERT INTO history_parts VALUES (?, ?, ?)', id, revision, deflated(JSON.stringify(history)));
  });
  const named = `json_array((SELECT key FROM histories WHERE histories.id = object), id)`;
  each<[string, string]>('segments', named, ([key, name], id) => {
    const segment = readSegment(db, key, name) as Segment;
    const rewritten = rewrite.history(segment, objectOf(key));
    if (rewritten === segment) return;
    changes.others += 1;
    write('UPDATE segments SET segment = ? WHERE rowid = ?', deflated(JSON.stringify(rewritten)), id);
  });
  each<FindingRecord>('finding_records', 'record', (record, id) => {
    const rewritten = { ...record, finding: rewrite.finding(record.finding) };
    update('findings', 'finding_records SET record', id, record, rewritten);
    // An earlier release's facets lack some of what is now filtered and counted by.
    if (!dryRun) write('UPDATE findings SET facet = ?1 WHERE serial = ?2 AND facet <> ?1', facetOf(db, rewritten), id);
  });
  const keyed = `'[' || json_quote((SELECT histories.key FROM histories WHERE id = object)) || ',' || entry || ']'`;
  each<[string | null, TimelineEntry]>('timeline', keyed, ([key, entry], id) => {
    // Its history has expired, and nothing can read it any more.
    if (key === null) write('DELETE FROM timeline WHERE rowid = ?', id);
    else update('timelineEntries', 'timeline SET entry', id, entry, rewrite.timelineEntry(entry, objectOf(key)));
  });
  each<AlertState>('alert_state', 'state', (state, id) =>
    update('others', 'alert_state SET state', id, state, rewrite.alertState(state)),
  );
  return changes;
}
