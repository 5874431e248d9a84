import { randomBytes } from 'node:crypto';
import { expect, test } from 'vitest';
import { dynamoStore } from '../../../lib/store/dynamo/store.ts';
import { mockAws } from '../../hosts/lambda/mock-aws.ts';
import { storeContract } from '../contract.ts';
import { activity, at, FAR_FUTURE, finding, record, timelineEntry, update } from '../records.ts';

// test/live/aws-store.test.ts runs the same suite against moto.
storeContract('DynamoDB, mocked', async () => dynamoStore(mockAws().openTable()));

function open() {
  const aws = mockAws();
  return { aws, store: dynamoStore(aws.openTable()) };
}

const bulky = (revision) =>
  update('crd', revision, { history: { format: 3, bulk: randomBytes(50_000).toString('base64') } });

test('a bookmark is held until anyone else writes the history, even under the same revision', async () => {
  const { aws, store } = open();
  const mine = { ...bulky(1), bookmark: { size: 70_000 } };
  const read = async () => (await store.readHistories([mine.key])).get(mine.key);
  await store.commit([mine], []);
  expect((await read()).bookmark).toBe(mine.bookmark);
  expect(aws.operations).not.toContain('GetObject');

  // It has expired, and another instance has begun it anew.
  aws.items.clear();
  const theirs = bulky(1);
  await dynamoStore(aws.openTable()).commit([theirs], []);
  expect(await read()).toEqual({ revision: 1, history: theirs.history });
});

test('a large history has one object in S3, whoever wins', async () => {
  const { aws, store } = open();
  const { key } = bulky(1);
  await store.commit([bulky(1)], []);
  await store.readHistories([key]);
  const second = bulky(2);
  await store.commit([second], []);
  expect(await store.commit([bulky(2)], [])).toEqual([key]);
  expect(aws.objects.size).toBe(1);
  expect((await store.readHistories([key])).get(key).history).toEqual(second.history);
});

test('a write that the SDK repeats after a lost answer has still won, and adds up once', async () => {
  const { aws, store } = open();
  aws.around = (_, input, perform) => {
    perform(input);
    return perform(input);
  };
  expect(await store.commit([update('web', 1)], [activity({ events: 5 })])).toEqual([]);
  expect(await store.listActivity('2026-01-01')).toMatchObject([{ events: 5 }]);
});

test('all but what stands for a live object has a TTL, and every item a format', async () => {
  const { aws, store } = open();
  const live = update('web', 1, { findings: [record(finding('a'))], timeline: [timelineEntry(1)] });
  await store.commit([live, update('gone', 1, { expiresAt: FAR_FUTURE })], []);
  const ttl = Date.parse(FAR_FUTURE) / 1000;
  expect([...aws.items.values()].map((item) => [item.pk.split('#')[0], item.ttl, item.format]).sort()).toEqual([
    ['activity', ttl, 1],
    ['finding', ttl, 1],
    ['history', undefined, 1],
    ['history', ttl, 1],
    ['live', undefined, 1],
    ['timeline', ttl, 1],
  ]);
});

test('an item of a later format is refused, not misread', async () => {
  const { aws, store } = open();
  await store.writeFindings([record(finding('a'))]);
  for (const item of aws.items.values()) item.format = 2;
  await expect(store.readFindings(['a'])).rejects.toThrow('has format 2');
});

test('a filter that few findings fit examines a bounded share, and its cursor leads on', async () => {
  const { aws, store } = open();
  await store.writeFindings([record(finding('oldest'))]);
  // Copies of its index entry fill its partition.
  const [newer] = aws.items.values();
  for (let i = 1; i <= 6000; i++) aws.items.set(`${i}`, { ...newer, pk: `${i}`, position: `${at(i)} ${i}` });
  const wanted = record(finding('oldest', { firstSeen: at(0), lastSeen: at(90_000) }), { revision: 2 });
  await store.writeFindings([wanted]);

  const filter = { since: at(80_000) };
  const first = await store.listFindings(filter, { limit: 10 });
  expect(first.items).toEqual([]);
  expect(await store.listFindings(filter, { limit: 10, after: first.next })).toEqual({ items: [wanted] });
  expect((await store.tallyBugs(filter)).complete).toBe(false);
});

test("a limited caller's cursor is never the position of another's finding", async () => {
  const { aws, store } = open();
  await store.writeFindings([record(finding('theirs'))]);
  const [theirs] = aws.items.values();
  for (let i = 1; i <= 6000; i++) aws.items.set(`${i}`, { ...theirs, pk: `${i}`, position: `${at(i)} ${i}` });
  const own = record(finding('own', { object: { namespace: 'pay-eu' } }));
  await store.writeFindings([own]);

  const areas = [{ clusters: ['*'], namespaces: ['pay-*'] }];
  expect(await store.listFindings({ areas }, { limit: 10 })).toMatchObject({ items: [own] });
});
