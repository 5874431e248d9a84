import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { advance } from '../../lib/engine/advance.ts';
import { DEFAULT_SETTINGS } from '../../lib/engine/schemas.ts';
import { EMPTY_HISTORY } from '../../lib/engine/stored-history.ts';
import { joinWatched } from '../../lib/history/join.ts';

const START = Date.parse('2026-03-01T10:00:00Z');
const at = (ms) => new Date(START + ms).toISOString().replace('Z', '000Z');
const secondOf = (ms) => `${at(ms).slice(0, 19)}Z`;
const common = { cluster: 'prod', object: { group: 'example.com', resource: 'queues', name: 'jobs' }, code: 200 };

/** A bodiless write that took 10 ms. Its client, and so its field manager, is named as its user unless told. */
const logged = (user, ms, { client = user, ...rest } = {}) => ({
  ...common,
  auditID: `${user}@${ms}`,
  receivedAt: at(ms),
  time: at(ms + 10),
  verb: 'patch',
  user,
  userAgent: `${client}/1.0`,
  query: {},
  ...rest,
});

/** The version that a write at `ms` made. With no manager, the write left no stamp. */
const seen = (version, ms, { manager, lag = 12, metadata, ...rest } = {}) => ({
  ...common,
  auditID: `watch-${version}`,
  time: at(ms + lag),
  verb: 'update',
  user: '',
  uid: 'u1',
  response: { metadata: { uid: 'u1', resourceVersion: String(version), creationTimestamp: secondOf(0), ...metadata } },
  watched: { follows: String(version - 1) },
  ...(manager && {
    query: { fieldManager: manager },
    managedFields: [{ manager, time: secondOf(ms + 5) }],
  }),
  ...rest,
});

const versionsOf = (writes) => joinWatched(writes).filter((write) => write.watched);
/** For each resourceVersion, the user that it is put down to. */
const usersOf = (...writes) =>
  Object.fromEntries(versionsOf(writes).map((write) => [write.response.metadata.resourceVersion, write.user]));

describe('a stamped version', () => {
  test("is merged into its manager's write of that second", () => {
    const [write, version] = [logged('dns', 100), seen(5, 100, { manager: 'dns' })];
    const { response, managedFields, uid, watched } = version;
    expect(joinWatched([version, write])).toEqual([{ ...write, response, managedFields, uid, watched }]);
  });

  test('keeps its manager and no user until its write arrives, whoever else wrote then', () => {
    const version = seen(5, 100, { manager: 'dns' });
    expect(versionsOf([logged('balancer', 100), logged('dns', 5000), version])).toEqual([version]);
  });

  test("needs neither the watcher's clock nor its promptness", () => {
    expect(usersOf(logged('dns', 100), seen(5, 100, { manager: 'dns', lag: 600_000 }))).toEqual({ 5: 'dns' });
    expect(usersOf(logged('dns', 100), seen(5, 100, { manager: 'dns', lag: -600_000 }))).toEqual({ 5: 'dns' });
  });

  test('never belongs to a refusal, a dry run, another subresource or another object of that name', () => {
    for (const other of [{ code: 409 }, { dryRun: true }, { subresource: 'status' }, { uid: 'u0' }]) {
      expect(usersOf(logged('dns', 100, other), seen(5, 100, { manager: 'dns' }))).toEqual({ 5: '' });
    }
  });

  test('lends its manager to a write whose platform logs no URI', () => {
    const [joined] = joinWatched([
      logged('ada', 100, { query: undefined, receivedAt: undefined }),
      seen(5, 100, { manager: 'flux' }),
    ]);
    expect(joined).toMatchObject({ user: 'ada', query: { fieldManager: 'flux' } });
  });
});

describe('two operators that are both called manager, within one second', () => {
  const [dns, balancer] = [logged('dns', 100, { client: 'manager' }), logged('balancer', 200, { client: 'manager' })];
  const [first, second] = [seen(5, 100, { manager: 'manager' }), seen(6, 200, { manager: 'manager' })];

  test('are told apart by order', () => {
    expect(usersOf(dns, balancer, first, second)).toEqual({ 5: 'dns', 6: 'balancer' });
  });

  test('stay unknown while one write is missing', () => {
    expect(usersOf(balancer, first, second)).toEqual({ 5: '', 6: '' });
  });

  test('stay unknown if one was a no-op', () => {
    expect(usersOf(dns, balancer, first)).toEqual({ 5: '' });
  });

  test('stay unknown if their requests overlap, unless a lock tells', () => {
    const slow = { ...dns, time: at(300) };
    expect(usersOf(slow, balancer, first, second)).toEqual({ 5: '', 6: '' });
    const locked = { ...slow, verb: 'update', precondition: '5' };
    expect(usersOf(locked, balancer, first, second)).toEqual({ 5: 'balancer', 6: 'dns' });
  });
});

describe('a write that only removes fields', () => {
  const before = [logged('dns', 0), seen(4, 0, { manager: 'dns' })];

  test('is the only write since the version before', () => {
    expect(usersOf(...before, logged('balancer', 100), seen(5, 100))).toEqual({ 4: 'dns', 5: 'balancer' });
  });

  test("is not told from another user's no-op", () => {
    expect(usersOf(...before, logged('gitops', 50), logged('balancer', 100), seen(5, 100))).toEqual({
      4: 'dns',
      5: '',
    });
  });

  test('is not pinned on an old no-op, or on the write before, while its own event is late', () => {
    expect(usersOf(...before, logged('gitops', 50), seen(5, 60_000))).toEqual({ 4: 'dns', 5: '' });
    expect(usersOf(...before, seen(5, 100))[5]).toBe('');
  });

  test('casts no doubt on a write of long before while its own event is late', () => {
    expect(usersOf(...before, seen(5, 60_000))).toEqual({ 4: 'dns', 5: '' });
  });

  test('is not confused with the writes behind a listed version', () => {
    const listed = seen(4, 30_000, { watched: {} });
    expect(usersOf(logged('dns', 0), listed, logged('balancer', 60_000), seen(5, 60_000))).toEqual({
      4: '',
      5: 'balancer',
    });
  });
});

test('alike writes of one actor give the user, and no audit ID of theirs', () => {
  const writes = [logged('dns', 100), logged('dns', 200)];
  const joined = joinWatched([...writes, seen(5, 100, { manager: 'dns' })]);
  expect(joined).toEqual([...writes, expect.objectContaining({ user: 'dns', auditID: 'watch-5' })]);
});

test('a timeline ends the same in any order of arrival, also where a late rival takes a borrowed actor away', () => {
  function timelineAfter(batches) {
    const entries = new Map();
    let history = EMPTY_HISTORY;
    for (const writes of batches) {
      const result = advance(history, writes, DEFAULT_SETTINGS);
      history = result.history;
      for (const key of result.retracted) entries.delete(key);
      for (const entry of result.timeline) entries.set(entry.key, entry);
    }
    return entries;
  }
  const alike = [seen(5, 100, { manager: 'dns' }), logged('dns', 100), logged('dns', 200)];
  for (const writes of [alike, [...alike, logged('dns-canary', 300, { client: 'dns' })]]) {
    const atOnce = timelineAfter([writes]);
    expect(atOnce.size).toBe(writes.length);
    fc.assert(
      fc.property(fc.shuffledSubarray(writes, { minLength: writes.length }), (order) => {
        expect(timelineAfter(order.map((write) => [write]))).toEqual(atOnce);
      }),
      { seed: 1 },
    );
  }
});

test('a creation brings the webhooks that mutated it', () => {
  const create = logged('ada', 100, { verb: 'create', code: 201, mutations: [{ webhook: 'inject.example.com' }] });
  const added = seen(5, 100, { verb: 'create', code: 201, watched: {} });
  expect(versionsOf([create, logged('dns', 120), added])).toEqual([expect.objectContaining(create)]);
});

describe('deletion', () => {
  const terminating = { deletionTimestamp: secondOf(200), finalizers: ['example.com/dns'] };

  test('begins with the delete and ends with the write that removes the last finalizer', () => {
    const writes = [
      ...[logged('dns', 100), seen(4, 100, { manager: 'dns' })],
      ...[logged('ada', 200, { verb: 'delete' }), seen(5, 200, { metadata: terminating })],
      ...[logged('bob', 300), seen(6, 300, { verb: 'delete', metadata: terminating })],
    ];
    const [, begun, ended] = joinWatched(writes);
    expect(begun).toMatchObject({ user: 'ada', verb: 'delete' });
    expect(ended).toMatchObject({ user: 'bob', verb: 'patch', response: { metadata: { resourceVersion: '5' } } });
    expect(ended.response.metadata.finalizers).toBeUndefined();
  });

  test('with no finalizer belongs to the delete, not to a no-op beside it', () => {
    const writes = [logged('dns', 190), logged('ada', 200, { verb: 'delete' }), seen(5, 200, { verb: 'delete' })];
    expect(usersOf(...writes)).toEqual({ 5: 'ada' });
  });

  test('during a gap is kept as it is', () => {
    const gone = seen(5, 200, { verb: 'delete', response: undefined, watched: {} });
    const earlier = [logged('dns', -9000), seen(4, -9000)];
    expect(versionsOf([...earlier, logged('ada', 200, { verb: 'delete' }), gone])).toMatchObject([
      { user: 'dns' },
      gone,
    ]);
  });
});

test('a version that the log shows is dropped', () => {
  const version = seen(5, 100, { manager: 'dns' });
  const write = logged('dns', 100, { response: version.response });
  expect(joinWatched([version, write])).toEqual([write]);
});

test('a version that is listed again, or seen by two watchers, counts once', () => {
  const version = seen(5, 100, { manager: 'dns' });
  const again = [seen(5, 50, { auditID: 'listed-5', watched: {} }), { ...version, time: at(400) }];
  expect(joinWatched([...again, version])).toEqual([version]);
});

describe('on generated histories', () => {
  const step = fc.record({
    user: fc.constantFrom('dns', 'balancer', 'gitops'),
    sharesManager: fc.boolean(),
    effect: fc.constantFrom('sets', 'sets', 'removes', 'nothing'),
    wait: fc.oneof(fc.integer({ min: 1, max: 60 }), fc.integer({ min: 1, max: 5000 })),
    slowBefore: fc.nat(40),
    slowAfter: fc.nat(40),
    lag: fc.oneof(fc.nat(50), fc.nat(20_000)),
    lost: fc.boolean(),
  });
  const history = fc.tuple(fc.array(step, { minLength: 1, maxLength: 12 }), fc.integer({ min: -1400, max: 1400 }));

  function play([steps, skew], { lossy = false } = {}) {
    const [writes, truth] = [[], {}];
    let [now, version] = [0, 10];
    for (const { user, sharesManager, effect, wait, slowBefore, slowAfter, lag, lost } of steps) {
      now += wait;
      const client = sharesManager ? 'manager' : user;
      const write = logged(user, now, { client, receivedAt: at(now - slowBefore), time: at(now + 5 + slowAfter) });
      if (effect === 'nothing' ? !lossy : !(lossy && lost)) writes.push(write);
      if (effect === 'nothing') continue;
      version += 1;
      truth[version] = user;
      writes.push(
        seen(version, now, {
          manager: effect === 'sets' ? client : undefined,
          lag: 5 + (lossy ? lag % 1000 : lag) + skew,
        }),
      );
    }
    return { writes, truth };
  }

  // A lost write with a no-op or a long-delayed version beside it can look like a whole log, so none here has both.
  test.each([
    ['no-ops, overlaps, lag and skew', {}],
    ['writes missing from the log', { lossy: true }],
  ])('the user is never wrong, with %s', (_, options) => {
    let [named, all] = [0, 0];
    fc.assert(
      fc.property(history, (generated) => {
        const { writes, truth } = play(generated, options);
        const users = usersOf(...writes);
        expect(Object.keys(users)).toEqual(Object.keys(truth));
        for (const [version, user] of Object.entries(users)) expect([truth[version], '']).toContain(user);
        named += Object.values(users).filter(Boolean).length;
        all += Object.keys(users).length;
      }),
      { seed: 1, numRuns: 2000 },
    );
    expect(named / all).toBeGreaterThan(0.1);
  });

  test('order of arrival changes nothing', () => {
    const byID = (writes) => joinWatched(writes).toSorted((a, b) => a.auditID.localeCompare(b.auditID));
    fc.assert(
      fc.property(history, (generated) => {
        const { writes } = play(generated);
        expect(byID(writes.toReversed())).toEqual(byID(writes));
      }),
      { seed: 2, numRuns: 300 },
    );
  });
});
