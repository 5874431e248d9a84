import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { describe, expect, it } from 'vitest';
import { objectKey } from '../../../lib/model/write.ts';
import { auditWrites } from '../../../lib/service/pipeline.ts';
import { Connection } from '../../../lib/store/sqlite/connection.ts';
import { MIGRATIONS } from '../../../lib/store/sqlite/migrations.ts';
import { openSqliteStore, SqliteStore } from '../../../lib/store/sqlite/store.ts';
import { StoreUnavailable } from '../../../lib/store/store.ts';
import { scratchFolder } from '../../hosts/cli/run.ts';
import { writesOf } from '../../released/contents.ts';
import { lostFinalizer, testService } from '../../service/service.ts';
import { storeContract } from '../contract.ts';
import { activity, finding, record, timelineEntry, update } from '../records.ts';

const { dir, save } = scratchFolder();

storeContract('SQLite', async () => openSqliteStore(':memory:'));

describe('the file', () => {
  it('is for its owner alone, and keeps what was committed', async () => {
    const file = join(dir, 'a #1?.db');
    const store = openSqliteStore(file);
    await store.writeFindings([record(finding('a'))]);
    store.close();
    expect(statSync(file).mode & 0o777).toBe(0o600);
    const reader = openSqliteStore(file, { readOnly: true });
    expect((await reader.readFindings(['a'])).size).toBe(1);
    await expect(reader.writeFindings([record(finding('b'))])).rejects.toThrow('readonly');
  });

  it('may be written by another program: a history that is held in memory is never stale', async () => {
    const [ours, theirs] = [1, 2].map(() => openSqliteStore(join(dir, 'shared.db')));
    const [first, second] = [1, 2].map((n) =>
      update('web', n, { history: { window: [], format: 3, bulk: `${n}`.repeat(99_999) } }),
    );
    const read = async () => (await ours.readHistories([first.key])).get(first.key).history;
    await ours.commit([first], []);
    expect(await read()).toBe(first.history);
    await theirs.commit([second], []);
    expect(await read()).toEqual(second.history);
  });

  it('keeps a held history in parts, which open as one, until it is written whole or expires', async () => {
    const file = join(dir, 'parts.db');
    const service = { ...testService(), store: openSqliteStore(file) };
    const parts = () => new Connection(file).row('SELECT count(*) FROM history_parts')[0];
    const [first, second, third] = writesOf(lostFinalizer());
    const key = objectKey(first.cluster, first.object);
    const read = async (store) => JSON.stringify((await store.readHistories([key])).get(key).history.window);

    for (const write of [first, third]) await auditWrites(service, [write]);
    expect([parts(), await read(openSqliteStore(file))]).toEqual([2, await read(service.store)]);
    await auditWrites(service, [second]);
    expect([parts(), await read(openSqliteStore(file))]).toEqual([1, await read(service.store)]);

    await service.store.commit([update('web', 4, { key, expiresAt: '2026-01-15T00:00:00.000Z' })], []);
    service.store.prune('2026-01-16T00:00:00.000Z');
    expect(parts()).toBe(0);
  });

  it('is migrated step by step, and a step that fails changes nothing', async () => {
    const file = join(dir, 'migrated.db');
    await openSqliteStore(file).writeFindings([record(finding('a'))]);
    const step = 'ALTER TABLE findings ADD COLUMN owner TEXT';
    expect(() => new Connection(file, { migrations: [...MIGRATIONS, step, 'not SQL'] })).toThrow('syntax');
    openSqliteStore(file).close();

    const migrations = [...MIGRATIONS, step];
    expect(() => new Connection(file, { migrations, readOnly: true })).toThrow('its schema is old');
    expect(new Connection(file, { migrations }).row('SELECT id, owner FROM findings')).toEqual(['a', null]);
    expect(() => openSqliteStore(file)).toThrow('comes from a newer patchwatch');
  });

  it('is refused, by cause, when it is something else', () => {
    expect(() => openSqliteStore(save('notes.txt', 'not a database\n'.repeat(50)))).toThrow('not a database');
    new Database(join(dir, 'other.db')).exec('CREATE TABLE recipes (name TEXT)');
    expect(() => openSqliteStore(join(dir, 'other.db'))).toThrow("another program's database");
    expect(() => openSqliteStore(join(dir, 'absent.db'), { readOnly: true })).toThrow('no such file');
    expect(() => openSqliteStore(join(dir, 'no', 'folder.db'))).toThrow('no such file or directory');
  });

  it('stores nothing of a batch that fills the disk, and recovers when there is room', async () => {
    const connection = new Connection(join(dir, 'full.db'));
    const store = new SqliteStore(connection);
    const batch = [
      update('small', 1),
      update('large', 1, { history: { window: [], format: 3, bulk: randomBytes(1_000_000).toString('hex') } }),
    ];
    connection.row('PRAGMA max_page_count = 100');
    await expect(store.commit(batch, [])).rejects.toThrow(StoreUnavailable);
    expect((await store.readHistories([batch[0].key])).size).toBe(0);
    connection.row('PRAGMA max_page_count = 100000');
    expect(await store.commit(batch, [])).toEqual([]);
  });
});

it('retention drops what has expired, and keeps a live object and a finding whose timeline is gone', async () => {
  const store = openSqliteStore(':memory:');
  const expiresAt = '2026-01-15T00:00:00.000Z';
  const timeline = Array.from({ length: 2500 }, (_, second) => timelineEntry(second));
  const live = update('live', 1, { timeline, timelineExpiresAt: expiresAt, findings: [record(finding('kept'))] });
  const deleted = update('deleted', 1, { expiresAt, findings: [record(finding('old', { bug: 'b' }), { expiresAt })] });
  await store.commit([live, deleted], [activity({ cluster: 'gone', expiresAt })]);

  expect(store.prune('2026-01-14T00:00:00.000Z')).toBe(false);
  expect((await store.readHistories([live.key, deleted.key])).size).toBe(2);
  expect([store.prune(expiresAt), store.prune(expiresAt)]).toEqual([true, false]);
  expect([...(await store.readHistories([live.key, deleted.key])).keys()]).toEqual([live.key]);
  expect(await store.listTimeline(live.key, { limit: 1 })).toEqual({ items: [] });
  expect((await store.listFindings({}, { limit: 9 })).items).toEqual(live.findings);
  expect((await store.listActivity('2026-01-01')).map(({ cluster }) => cluster)).toEqual(['prod']);
});
