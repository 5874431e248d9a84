import type { FindingRecord } from '../records.ts';
import type { Connection } from './connection.ts';
import { microseconds } from './finding-search.ts';

/** Whether it is the next revision of what is stored. */
export function follows(db: Connection, { finding, revision }: FindingRecord): boolean {
  const [stored = 0] = db.row<[number]>('SELECT revision FROM findings WHERE id = ?', finding.id) ?? [];
  return revision === stored + 1;
}

export function writeFinding(db: Connection, record: FindingRecord): void {
  const { id, cluster, object, firstSeen, lastSeen } = record.finding;
  const [serial] = db.row(
    `INSERT INTO findings (id, position, placed, cluster, namespace, name, revision, facet, first_seen, last_seen,
       alert_due_at, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (id) DO UPDATE SET revision = ?7, facet = ?8, first_seen = ?9, last_seen = ?10, alert_due_at = ?11,
       expires_at = ?12
     RETURNING serial`,
    id,
    record.position,
    microseconds(record.position.split(' ')[0] as string),
    cluster,
    object.namespace ?? '',
    object.name,
    record.revision,
    facetOf(db, record),
    microseconds(firstSeen),
    microseconds(lastSeen),
    record.alertDueAt ?? null,
    record.expiresAt,
  ) as [number];
  db.run('REPLACE INTO finding_records VALUES (?, ?)', serial, JSON.stringify(record));
}

function facetOf(db: Connection, { finding: { bug, rule, severity, object, actor }, status }: FindingRecord): number {
  const columns = '(bug, rule, severity, status, resource, user, manager, webhook)';
  const values = [bug, rule, severity, status, object.resource, actor.user, actor.manager, actor.webhook ?? ''];
  const row =
    db.row(`SELECT id FROM facets WHERE ${columns} = (?, ?, ?, ?, ?, ?, ?, ?)`, ...values) ??
    db.row(`INSERT INTO facets ${columns} VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id`, ...values);
  return (row as [number])[0];
}
