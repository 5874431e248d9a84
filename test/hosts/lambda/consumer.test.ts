import { randomBytes } from 'node:crypto';
import { describe, expect, test, vi } from 'vitest';
import { consume } from '../../../lib/hosts/lambda/consumer.ts';
import { encodeRecord } from '../../../lib/hosts/lambda/stream-record.ts';
import { objectKey } from '../../../lib/model/write.ts';
import { createRedactor } from '../../../lib/redact/redactor.ts';
import { configSchema } from '../../../lib/service/config/config.ts';
import { blankActivity } from '../../../lib/service/intake.ts';
import { sumActivity } from '../../../lib/store/activity.ts';
import { inBatches } from '../../../lib/store/dynamo/batches.ts';
import { dynamoStore } from '../../../lib/store/dynamo/store.ts';
import { dealt, essence, findingsOf, incidentEvents, writesOf } from './incidents.ts';
import { kinesisRecord } from './lambda-events.ts';
import { awsError, mockAws } from './mock-aws.ts';
import { underRole } from './roles.ts';

// No write is known to make the core throw, so one is made to.
vi.mock('../../../lib/engine/advance.ts', async (original) => {
  const core = await original();
  const advance = (stored, writes, ...rest) => {
    if (writes[0].object.name === 'poison') throw new TypeError('a fault in a rule');
    return core.advance(stored, writes, ...rest);
  };
  return { ...core, advance };
});

const config = configSchema.parse({});
const writes = writesOf(incidentEvents(['finalizer-overwritten', 'field-fight', 'rejected-write-loop']), 'prod');
const expected = essence(findingsOf(writes));
const redactor = createRedactor({ key: 'test', configMaps: true, paths: [] });
const quiet = { info() {}, warn() {}, error() {} };
const isWrite = (operation) => /^(Put|BatchWrite|TransactWrite)/.test(operation);

/** The incidents on the stream, in three batches that each hold late writes. */
async function deliver(parts = dealt(writes, 3)) {
  const aws = mockAws();
  const batches = [];
  for (const part of parts) {
    const from = aws.records.length;
    const activity = [{ ...blankActivity('prod', config, Date.now()), events: part.length }];
    await aws.openProducer().send({ writes: part, activity });
    batches.push(aws.records.slice(from));
  }
  aws.operations.length = 0;
  const setAside = [];
  const store = dynamoStore(aws.openTable());

  const call = (records, options = {}) =>
    underRole('analyze', () =>
      consume(
        {
          ...{ table: aws.openTable(), bucket: aws.bucket, config, clock: Date.now, log: quiet, hasTime: () => true },
          redactor,
          setAside: async (record) => void setAside.push(record),
          ...options,
        },
        records,
      ),
    );

  /** As Lambda does: again from the first unfinished record. Resolves to the number of calls. */
  async function finish(records, options?) {
    let calls = 0;
    for (let left = records; left.length > 0; calls++) {
      expect(calls).toBeLessThan(100);
      const { unfinished } = await call(left, options);
      left = unfinished[0] ? left.slice(left.indexOf(unfinished[0])) : [];
    }
    return calls;
  }

  async function outcome() {
    aws.around = (_, input, perform) => perform(input);
    const { items } = await store.listFindings({ status: ['open'] }, { limit: 200 });
    const { events, coverage } = sumActivity(await store.listActivity('2000-01-01'));
    const counted = coverage.counts.reduce((sum, count) => sum + count.writes, 0);
    const timelines = [...new Set(writes.map((write) => objectKey(write.cluster, write.object)))].map((key) =>
      store.listTimeline(key, { limit: 1000 }),
    );
    return {
      findings: essence(items.map(({ finding }) => finding)),
      alerting: items.filter(({ alertDueAt }) => alertDueAt).length,
      timeline: (await Promise.all(timelines)).flatMap((page) => page.items),
      events,
      counted,
    };
  }
  return { aws, batches, call, finish, outcome, setAside };
}

const calm = await (async () => {
  const { batches, finish, outcome } = await deliver();
  for (const batch of batches) await finish(batch);
  return outcome();
})();

test('without faults it finds what the core finds, and counts each write', () => {
  expect(expected.length).toBeGreaterThanOrEqual(3);
  expect(calm).toMatchObject({ findings: expected, events: writes.length, counted: writes.length });
  expect(calm.alerting).toBeGreaterThanOrEqual(3);
});

test('each object of a batch is read once and written once', async () => {
  const { aws, batches, finish } = await deliver();
  const touched = { read: [], written: [] };
  aws.around = (operation, input, perform) => {
    if (operation === 'BatchGet') touched.read.push(...input.RequestItems.table.Keys);
    else touched.written.push(input.Item ?? input.TransactItems?.[0].Put.Item);
    return perform(input);
  };
  await finish(batches.flat());
  const histories = (keys) =>
    keys
      .filter((key) => key?.pk.startsWith('history#'))
      .map(({ pk }) => pk)
      .sort();
  expect(histories(touched.read)).toHaveLength(3);
  expect(histories(touched.written)).toEqual(histories(touched.read));
});

describe('no finding is lost and none is counted twice', () => {
  test('when a batch is delivered again', async () => {
    const { aws, batches, finish, outcome } = await deliver();
    for (const batch of batches) await finish(batch);
    const before = new Map(aws.items);
    for (const batch of batches) await finish(batch.slice(0, -1));
    expect(aws.items).toEqual(before);
    expect(await outcome()).toEqual(calm);
  });

  test('when the table is throttled', async () => {
    const { aws, batches, finish, outcome } = await deliver();
    let calls = 0;
    aws.around = (operation, input, perform) => {
      if (++calls % 7 > 0) return perform(input);
      if (operation !== 'TransactWrite') throw awsError('ProvisionedThroughputExceededException');
      throw awsError('TransactionCanceledException', { CancellationReasons: [{ Code: 'ThrottlingError' }] });
    };
    expect((await finish(batches[0])) + (await finish(batches[1])) + (await finish(batches[2]))).toBeGreaterThan(3);
    expect(await outcome()).toMatchObject({ findings: expected, alerting: calm.alerting, timeline: calm.timeline });
  });

  test('when reads and writes leave items unprocessed', async () => {
    const { aws, batches, finish, outcome } = await deliver();
    const refused = new Set();
    const isRefusedOnce = (key) => !refused.has(JSON.stringify(key)) && refused.add(JSON.stringify(key));
    aws.around = (operation, input, perform) => {
      if (!input.RequestItems) return perform(input);
      const { table } = input.RequestItems;
      const left = (table.Keys ?? table).filter(isRefusedOnce);
      const taken = (table.Keys ?? table).filter((one) => !left.includes(one));
      if (operation === 'BatchWrite')
        return perform({ RequestItems: { table: taken } }) ?? { UnprocessedItems: { table: left } };
      return { ...perform({ RequestItems: { table: { Keys: taken } } }), UnprocessedKeys: { table: { Keys: left } } };
    };
    for (const batch of batches) {
      refused.clear();
      expect(await finish(batch)).toBe(1);
    }
    expect(await outcome()).toEqual(calm);
  });

  test('when the function crashes between any two writes', async () => {
    let crashed = true;
    for (let survives = 0; crashed; survives++) {
      const { aws, batches, call, finish, outcome } = await deliver();
      let written = 0;
      crashed = false;
      for (const batch of batches) {
        if (!crashed) {
          aws.around = (operation, input, perform) => {
            crashed ||= isWrite(operation) && written++ === survives;
            if (crashed) throw new Error('the process is gone');
            return perform(input);
          };
          await call(batch);
          aws.around = (_, input, perform) => perform(input);
        }
        if (crashed) await finish(batch);
      }
      const { findings, alerting, timeline, counted } = await outcome();
      expect({ findings, alerting, timeline }, `after ${survives} writes`).toEqual({
        findings: expected,
        alerting: calm.alerting,
        timeline: calm.timeline,
      });
      expect(counted).toBeLessThanOrEqual(calm.counted);
      if (!crashed) expect(survives).toBeGreaterThan(15);
    }
  });

  test('when writers race for the same objects', async () => {
    const { aws, batches, finish, outcome } = await deliver();
    await Promise.all([...batches, batches[0].slice(0, -1)].map((batch) => finish(batch)));
    expect(
      aws.operations.filter((operation) => operation === 'TransactWrite' || operation === 'Put').length,
    ).toBeGreaterThan(15);
    expect(await outcome()).toEqual(calm);
  });
});

test('a record that cannot be read or audited is set aside, and its batch goes on', async () => {
  const poison = { ...writes[0], object: { group: '', resource: 'pods', name: 'poison' } };
  const { batches, finish, outcome, setAside } = await deliver([[poison, ...writes]]);
  const garbage = kinesisRecord({ Data: Buffer.from('not a record'), SequenceNumber: '0' });
  const misshapen = kinesisRecord({ Data: await encodeRecord({ writes: [{}] }), SequenceNumber: '00' });
  expect(await finish([garbage, misshapen, ...batches[0]])).toBe(1);
  expect(setAside).toEqual([garbage, misshapen, batches[0][0]]);
  expect((await outcome()).findings).toEqual(expected);
});

test('an object that outgrows a slice leaves one history in S3, which is never read back', async () => {
  // Words of digits, which neither compress nor look like a credential.
  const note = `${randomBytes(30_000).join(' ')} ${'x'.repeat(2_000_000)}`;
  const [{ response, ...first }] = writes;
  const versions = Array.from({ length: 30 }, (_, i) => ({
    ...first,
    auditID: `${i}`,
    verb: 'update',
    response: { note, metadata: { ...response.metadata, resourceVersion: `${i + 1}` } },
  }));
  const { aws, batches, finish, outcome } = await deliver([versions]);
  const historyCalls = [];
  aws.around = (operation, input, perform) => {
    const key = input.Item ?? input.RequestItems?.table.Keys?.[0];
    if (key?.pk.startsWith('history#') || input.Key?.startsWith?.('items/lasting/')) historyCalls.push(operation);
    return perform(input);
  };
  await finish(batches[0]);
  expect(historyCalls).toEqual(['BatchGet', 'PutObject', 'Put', 'BatchGet', 'PutObject', 'Put', 'DeleteObject']);
  expect([...aws.objects.keys()].filter((key) => key.startsWith('items/lasting/'))).toHaveLength(1);
  expect((await outcome()).counted).toBe(30);
});

test.each([1, 2])('%i instances that hold what they last wrote find the same, taking turns', async (instances) => {
  const inOrder = writes.toSorted((a, b) => a.time.localeCompare(b.time));
  const { aws, batches, finish, outcome } = await deliver([...inBatches(inOrder, { items: 3 })]);
  const tables = Array.from({ length: instances }, () => aws.openTable());
  for (const [i, batch] of batches.entries()) await finish(batch, { table: tables[i % instances] });
  expect((await outcome()).findings).toEqual(expected);
});

test('a great many short writes to one object are audited in slices too', async () => {
  const [{ cluster, object, user, time }] = writes;
  const short = Array.from({ length: 30_000 }, (_, i) => ({
    ...{ cluster, object, user, auditID: `${i}`, verb: 'update', code: 200, userAgent: 'a' },
    time: new Date(Date.parse(time) + i).toISOString().replace('Z', '000Z'),
  }));
  const { batches, finish, outcome } = await deliver([short]);
  expect(await finish(batches[0], { hasTime: () => false })).toBe(2);
  expect((await outcome()).counted).toBe(30_000);
});

test('a call that runs short of time hands back the rest of its batch', async () => {
  const many = Array.from({ length: 1100 }, (_, i) => ({
    ...writes[0],
    object: { ...writes[0].object, name: `copy-${i}` },
  }));
  const { batches, finish, outcome } = await deliver([many]);
  expect(await finish(batches[0], { hasTime: () => false })).toBe(3);
  expect(await outcome()).toMatchObject({ events: 1100, counted: 1100 });
});
