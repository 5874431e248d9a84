import type { Segment } from '../../engine/stored-history.ts';
import { inCurrentFormat } from '../migrations/history-formats.ts';
import type { ObjectUpdate } from '../store.ts';
import type { Connection } from './connection.ts';
import { asJson, deflated, inflated } from './packed-text.ts';

export function writeSegments(db: Connection, object: number, changes: NonNullable<ObjectUpdate['segments']>): void {
  for (const id of changes.replaced) db.write('DELETE FROM segments WHERE object = ? AND id = ?', object, id);
  for (const { id, json } of changes.added)
    db.write('INSERT INTO segments VALUES (?, ?, ?, ?)', object, id, changes.expiresAt, deflated(json));
}

export function readSegment(db: Connection, key: string, id: string): Segment | undefined {
  const [stored] = db.all<Segment | string>(
    `SELECT ${asJson('segment')} AS json FROM segments WHERE object = (SELECT id FROM histories WHERE key = ?) AND id = ?`,
    key,
    id,
  );
  return stored === undefined ? undefined : inCurrentFormat(inflated<Segment>(stored));
}
