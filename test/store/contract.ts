// What every store must do. `open` gives an empty one each time.

import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { beforeEach, describe, expect, it } from 'vitest';
import { gradeOf } from '../../lib/model/confidence.ts';
import { mixedVictimsOf } from '../../lib/model/mixed-victims.ts';
import { objectKey } from '../../lib/model/write.ts';
import { sumByDay } from '../../lib/store/activity.ts';
import { fitsRecord } from '../../lib/store/filter.ts';
import type { Store } from '../../lib/store/store.ts';
import { activity, at, FAR_FUTURE, finding, record, timelineEntry, update } from './records.ts';

async function allPages(list, limit) {
  const items = [];
  let after: string | undefined;
  do {
    const page = await list({ limit, after });
    expect(page.items.length).toBeLessThanOrEqual(limit);
    items.push(...page.items);
    after = page.next;
  } while (after);
  return items;
}

const idsOf = (records) => records.map(({ finding }) => finding.id);

const VALUES = {
  bug: ['bug-a', 'bug-b', 'bug-c'],
  cluster: ['prod', '111122223333:eu-west-1:prod'],
  namespace: ['shop', 'billing'],
  resource: ['services', 'pods'],
  name: ['web', 'cart', 'db'],
  rule: ['field-fight', 'crd-drift', 'field-overwritten'],
  severity: ['high', 'medium', 'low'],
  status: ['open', 'acknowledged', 'resolved', 'withdrawn'],
};
const any = (part) => fc.constantFrom(...VALUES[part]);
const some = (part) => fc.subarray(VALUES[part], { minLength: 1 });

/** Some recur long after they began, and late events have moved the beginning of others. */
const variedRecords = fc
  .sample(
    fc.record({
      ...Object.fromEntries(Object.keys(VALUES).map((part) => [part, any(part)])),
      namespace: fc.option(any('namespace'), { nil: undefined }),
      user: fc.constantFrom('ana', 'system:serviceaccount:ops:bot'),
      victims: fc.subarray([{ user: 'arn:aws:iam::1:role/deploy', manager: 'helm' }, { manager: 'scaler' }]),
      webhook: fc.constantFrom(undefined, undefined, 'inject.test'),
      placed: fc.integer({ min: 0, max: 100 }),
      lasts: fc.constantFrom(0, 0, 5, 60),
      backdated: fc.constantFrom(0, 0, 0, 30),
    }),
    { seed: 1, numRuns: 60 },
  )
  .map(({ bug, cluster, namespace, name, rule, severity, status, user, webhook, victims, ...times }, i) => {
    const { placed, lasts, backdated } = times;
    // A bug has one rule, kind and actor.
    const resource = VALUES.resource[VALUES.bug.indexOf(bug) % 2];
    const shown = finding(`f${i}`, {
      bug: `${bug}-${rule}-${user}-${webhook ?? 'itself'}`,
      ...gradeOf(severity, i % 3 ? undefined : 'harm'),
      ...(severity === 'low' && { confidence: undefined, proof: undefined }),
      ...{ cluster, rule, victims, object: { namespace, resource, name } },
      actor: { user, manager: `${user.split(':').at(-1)}-manager`, webhook },
      firstSeen: at(placed - backdated),
      lastSeen: at(placed + lasts),
      ...(i % 5 === 0 && { harm: { time: at(placed), by: {}, leftBehind: [] } }),
    });
    const triage = { status, by: 'ana', at: at(0), ...(i % 4 === 0 && { bugAct: 'whole' }) };
    return record(shown, { status, position: `${at(placed)} f${i}`, ...(i % 2 === 0 && { triage }) });
  });

const FILTER_PARTS = {
  bug: fc.constantFrom(...variedRecords.map(({ finding }) => finding.bug)),
  ...Object.fromEntries(['resource', 'name'].map((part) => [part, any(part)])),
  ...Object.fromEntries(['cluster', 'rule', 'severity', 'status'].map((part) => [part, some(part)])),
  namespace: fc.subarray([...VALUES.namespace, '']),
  victim: fc.constantFrom('deploy', 'scaler'),
  actor: fc.constantFrom('ana', 'bot', 'bot ops · bot-manager', 'bot-manager', 'inject.test'),
  since: fc.integer({ min: 20, max: 110 }).map(at),
  until: fc.integer({ min: 0, max: 80 }).map(at),
};
const filterOf = (parts) => fc.record(Object.fromEntries(parts.map((part) => [part, FILTER_PARTS[part]])));
const variedFilters = [
  {},
  { cluster: [] },
  { areas: [] },
  { areas: [{ clusters: ['pro?', '[p]rod', 'PROD'], namespaces: ['*'] }] },
  { areas: [{ clusters: ['*:prod'], namespaces: ['*'] }], severity: ['high'] },
  {
    areas: [
      { clusters: ['prod'], namespaces: ['sh*'] },
      { clusters: ['1*'], namespaces: ['billing'] },
    ],
  },
  { namespace: ['shop', 'billing'] },
  { namespace: ['shop', ''] },
  ...[['proven'], ['likely'], ['proven', 'likely']].map((confidence) => ({ confidence })),
  { confidence: ['likely'], severity: ['high', 'low'], cluster: ['prod'] },
  ...['bot', 'ops/bot', 'bot ops · bot-manager', 'system:serviceaccount:ops:bot'].map((actor) => ({ actor })),
  ...Object.keys(FILTER_PARTS).flatMap((part) => fc.sample(filterOf([part]), { seed: 2, numRuns: 2 })),
  ...fc.sample(fc.subarray(Object.keys(FILTER_PARTS), { minLength: 2, maxLength: 3 }).chain(filterOf), {
    seed: 3,
    numRuns: 40,
  }),
];

export function storeContract(name, open) {
  describe(`${name} keeps the store's contract`, () => {
    let store: Store;
    beforeEach(async () => {
      store = await open();
    });
    const historyOf = async ({ key }) => (await store.readHistories([key])).get(key);
    const timelineOf = ({ key }, limit = 10) => allPages((page) => store.listTimeline(key, page), limit);
    const findings = (filter, limit = 10) => allPages((page) => store.listFindings(filter, page), limit);
    const stored = async (id) => (await store.readFindings([id])).get(id);

    it('keeps segments, the state of ingestion, and which objects of a collection live', async () => {
      const segment = { format: 3, window: [], closedUntil: '' };
      const segments = { added: [{ id: 'a', json: JSON.stringify(segment) }], replaced: [], expiresAt: FAR_FUTURE };
      const [web, cart] = [update('web', 1, { segments }), update('cart', 1)];
      const other = update('web', 1, { key: 'prod\napps\ndeployments\nshop\nweb' });
      await store.commit([web, cart, other], []);
      await store.commit([update('cart', 2, { wasLive: true, expiresAt: FAR_FUTURE })], []);
      expect([await store.readSegment(web.key, 'a'), await store.readSegment(cart.key, 'a')]).toEqual([
        segment,
        undefined,
      ]);

      const kind = { group: '', resource: 'services' };
      const live = async (collection) => (await store.listLive({ cluster: 'prod', ...collection })).sort();
      expect([await live({ kind }), await live({ kind, namespace: 'shop' })]).toEqual([[web.key], [web.key]]);
      expect([await live({ namespace: 'shop' }), await live({ namespace: 'sho' })]).toEqual([[web.key, other.key], []]);

      const state = { key: 'delay', revision: 1, value: 1 };
      expect([await store.writeIngestState(state), await store.writeIngestState(state)]).toEqual([true, false]);
      expect([await store.readIngestState('delay'), await store.readAlertState('delay')]).toEqual([state, undefined]);
    });

    it('is empty at first', async () => {
      expect(await store.readHistories([update('web', 1).key])).toEqual(new Map());
      expect(await store.readFindings([])).toEqual(new Map());
      expect(await store.commit([], [])).toEqual([]);
      expect(await findings({})).toEqual([]);
      expect(await timelineOf(update('web', 1))).toEqual([]);
      expect(await store.tallyBugs({})).toEqual({ bugs: [], complete: true });
      expect(await store.readAlertState('lease')).toBeUndefined();
    });

    it('writes a history only over the revision before it', async () => {
      const { key } = update('web', 1);
      expect(await store.commit([update('web', 2)], [])).toEqual([key]);
      expect(await store.commit([update('web', 1)], [])).toEqual([]);
      expect(await store.commit([update('web', 1, { history: { window: [], format: 3, name: 'rival' } })], [])).toEqual(
        [key],
      );
      expect(await store.commit([update('web', 3)], [])).toEqual([key]);
      expect(await historyOf({ key })).toMatchObject({ revision: 1, history: { name: 'web' } });
      expect(await store.commit([update('web', 2)], [])).toEqual([]);
      expect(await historyOf({ key })).toMatchObject({ revision: 2, history: { revision: 2 } });
    });

    it('leaves no trace of an update that lost, and applies the rest of its batch', async () => {
      await store.commit([update('web', 1)], []);
      const late = update('web', 1, {
        findings: [record(finding('lost'))],
        timeline: [timelineEntry(1)],
        activity: activity({ events: 100 }),
      });
      const other = update('cart', 1, { findings: [record(finding('kept'))], activity: activity({ events: 1 }) });
      expect(await store.commit([late, other], [])).toEqual([late.key]);
      expect(idsOf(await findings({}))).toEqual(['kept']);
      expect(await timelineOf(late)).toEqual([]);
      expect(sumByDay(await store.listActivity('2026-01-01'))).toMatchObject([{ events: 1 }]);
    });

    it('refuses an update whose finding was triaged in the meantime', async () => {
      await store.commit([update('web', 1, { findings: [record(finding('a'))] })], []);
      expect(await store.writeFindings([record(finding('a'), { revision: 2, status: 'resolved' })])).toEqual([]);
      const stale = update('web', 2, { findings: [record(finding('a', { count: 2 }), { revision: 2 })] });
      expect(await store.commit([stale], [])).toEqual([stale.key]);
      expect(await historyOf(stale)).toMatchObject({ revision: 1 });
      expect(await stored('a')).toMatchObject({ status: 'resolved', finding: { count: 1 } });
      expect(await store.writeFindings([record(finding('a'), { revision: 2 }), record(finding('b'))])).toEqual(['a']);
    });

    it('lets exactly one of two concurrent writers win', async () => {
      const rivals = ['x', 'y'].map((id) =>
        update('web', 1, { history: { window: [], format: 3, id }, findings: [record(finding(id))] }),
      );
      const lost = await Promise.all(rivals.map((rival) => store.commit([rival], [])));
      expect(lost.flat()).toHaveLength(1);
      expect(idsOf(await findings({}))).toEqual([(await historyOf(rivals[0])).history.id]);
    });

    it('keeps a history and a finding of megabytes, and any text', async () => {
      const odd = JSON.parse('{"__proto__": "data", "text": "nul \\u0000, half \\ud800, \'quote\' %_ é"}');
      const history = { window: [], format: 3, odd, bulk: randomBytes(1_500_000).toString('base64') };
      const big = record(
        finding('big', { changes: [{ path: 'spec', before: odd, after: history.bulk.slice(0, 600_000) }] }),
      );
      const written = update("o'brien #1/é", 1, { history, findings: [big] });
      await store.commit([written], []);
      expect(JSON.stringify((await historyOf(written)).history)).toBe(JSON.stringify(history));
      expect(await stored('big')).toEqual(big);
    });

    it('takes more objects and findings at once than a request or a transaction may hold', async () => {
      const many = Array.from({ length: 130 }, (_, i) => record(finding(`f${i}`)));
      const updates = [update('crowded', 1, { findings: many }), ...idsOf(many).map((id) => update(id, 1))];
      expect(await store.commit(updates, [])).toEqual([]);
      expect((await store.readHistories(updates.map(({ key }) => key))).size).toBe(131);
      expect((await store.readFindings([...idsOf(many), 'f0', 'missing'])).size).toBe(130);
    });

    it('pages a timeline newest first, with entries replaced and retracted', async () => {
      const first = update('web', 1, { timeline: [5, 1, 3, 4].map((second) => timelineEntry(second)) });
      await store.commit([first, update('cart', 1, { timeline: [timelineEntry(9)] })], []);
      const timeline = [timelineEntry(2), timelineEntry(3, { lossCount: 1 })];
      await store.commit([update('web', 2, { timeline, retracted: [timelineEntry(4).key] })], []);
      expect(await timelineOf(first, 3)).toEqual([timelineEntry(5), timeline[1], timeline[0], timelineEntry(1)]);
      const fromATime = await store.listTimeline(first.key, { limit: 10, after: `${at(2)}~` });
      expect(fromATime.items.map(({ time }) => time)).toEqual([at(2), at(1)]);
    });

    it('looks up objects by the start of their name, the name itself first, within a scope', async () => {
      const known = (cluster, resource, namespace, name) => ({
        cluster,
        object: { group: '', resource, ...(namespace && { namespace }), name },
      });
      const wanted = [
        known('prod', 'services', 'shop', 'web'),
        known('prod', 'nodes', '', 'WEB-0'),
        ...Array.from({ length: 30 }, (_, i) => known('a\\n "b"', 'pods', 'billing', `web-${10 + i}`)),
        known('prod', 'pods', 'shop', 'web_%\\n'),
      ];
      const all = [...wanted, known('web', 'webs', 'web', 'cart'), known('prod', 'pods', 'shop', 'wf')];
      const updates = all.map((one) => update('', 1, { ...one, key: objectKey(one.cluster, one.object) }));
      await store.commit(updates.toReversed(), []);
      const found = (search) => allPages((page) => store.findObjects({ name: 'Web', ...search }, page), 3);
      expect(await found({})).toEqual(wanted);
      expect(await found({ name: 'web_%\\n' })).toEqual(wanted.slice(-1));
      expect(await found({ namespace: ['shop', ''], cluster: ['prod'] })).toEqual(wanted.toSpliced(2, 30));
      expect(await found({ cluster: [wanted[2].cluster], resource: 'pods' })).toEqual(wanted.slice(2, -1));
      expect(await found({ resource: 'nodes' })).toEqual([wanted[1]]);
      expect(await found({ namespace: [] })).toEqual([]);
      expect(await found({ areas: [{ clusters: ['pr*'], namespaces: ['*'] }] })).toEqual(wanted.toSpliced(2, 30));
      expect(await found({ areas: [{ clusters: ['*'], namespaces: ['sho?'] }] })).toEqual([]);
    });

    it('lists and tallies exactly the findings that fit a filter', async () => {
      await store.writeFindings(variedRecords);
      for (const filter of variedFilters) {
        const fitting = variedRecords
          .filter((one) => fitsRecord(filter, one))
          .sort((a, b) => (a.position < b.position ? 1 : -1));
        expect(idsOf(await findings(filter, 9)), JSON.stringify(filter)).toEqual(idsOf(fitting));

        const { bugs } = await store.tallyBugs(filter);
        expect(new Set(bugs.map(({ bug }) => bug))).toEqual(new Set(fitting.map(({ finding }) => finding.bug)));
        for (const { example, ...tally } of bugs) {
          const own = fitting.map(({ finding }) => finding).filter(({ bug }) => bug === tally.bug);
          const distinct = (of) => new Set(own.map((one) => JSON.stringify(of(one)))).size;
          expect(tally).toEqual({
            bug: tally.bug,
            severity: VALUES.severity.find((severity) => own.some((one) => one.severity === severity)),
            confidence: ['proven', 'likely'].find((confidence) => own.some((one) => one.confidence === confidence)),
            findings: own.length,
            byStatus: Object.fromEntries(
              VALUES.status.map((status) => [
                status,
                fitting.filter((one) => one.finding.bug === tally.bug && one.status === status).length,
              ]),
            ),
            mixedVictims: mixedVictimsOf(own),
            harmed: own.filter(({ harm }) => harm).length,
            ownActs: fitting.filter((one) => one.finding.bug === tally.bug && one.triage && !one.triage.bugAct).length,
            lastSpread: own
              .map(({ firstSeen }) => firstSeen)
              .sort()
              .at(-1),
            objects: distinct(({ cluster, object }) => [cluster, object]),
            clusters: distinct(({ cluster }) => cluster),
            lastSeen: own
              .map(({ lastSeen }) => lastSeen)
              .sort()
              .at(-1),
          });
          expect(own.find(({ id }) => id === example).severity).toBe(tally.severity);
        }
      }
    });

    it('says when the findings that it counts have different victims', async () => {
      await store.writeFindings(['keda', 'hpa'].map((user) => record(finding(user, { victims: [{ user }] }))));
      const mixed = async (filter) => (await store.tallyBugs(filter)).bugs[0].mixedVictims;
      expect([await mixed({}), await mixed({ name: 'hpa' })]).toEqual([
        { count: 2, names: ['hpa', 'keda'] },
        undefined,
      ]);
    });

    it('keeps a tally current, and counts an object once however many findings it has', async () => {
      const on = (name, id, more) => record(finding(id, { object: { name } }), more);
      const tally = async (filter = {}) => (await store.tallyBugs(filter)).bugs;
      await store.writeFindings([on('web', 'a'), on('cart', 'b')]);
      expect(await tally()).toMatchObject([{ findings: 2, objects: 2 }]);
      await store.writeFindings([on('web', 'c'), on('web', 'd'), on('web', 'a', { revision: 2, status: 'resolved' })]);
      expect(await tally()).toMatchObject([{ findings: 4, objects: 2, byStatus: { open: 3, resolved: 1 } }]);
      expect(await tally({ status: ['open'] })).toMatchObject([{ findings: 3, objects: 2 }]);
    });

    it('neither skips nor repeats a finding while others arrive and recur between pages', async () => {
      const old = [1, 2, 3, 4].map((second) => record(finding(`f${second}`, { firstSeen: at(second) })));
      await store.writeFindings(old);
      const first = await store.listFindings({}, { limit: 2 });
      const recurred = { ...old[0], revision: 2, finding: { ...old[0].finding, lastSeen: at(50) } };
      await store.writeFindings([recurred, record(finding('new', { firstSeen: at(60) }))]);
      const rest = await allPages(
        ({ limit, after }) => store.listFindings({}, { limit, after: after ?? first.next }),
        2,
      );
      expect(idsOf([...first.items, ...rest])).toEqual(['f4', 'f3', 'f2', 'f1']);
    });

    it('moves a finding between filters when it changes', async () => {
      await store.writeFindings([record(finding('a'))]);
      await store.writeFindings([record(finding('a', { severity: 'low' }), { revision: 2, status: 'resolved' })]);
      expect(await findings({ status: ['open'] })).toEqual([]);
      expect((await store.tallyBugs({ severity: ['high'] })).bugs).toEqual([]);
      expect(idsOf(await findings({ status: ['resolved'], severity: ['low'] }))).toEqual(['a']);
    });

    it('holds in the outbox the findings that have a due time, earliest first', async () => {
      const due = (id, minute) => record(finding(id), { alertDueAt: `2026-01-01T00:0${minute}:00.000Z` });
      await store.writeFindings([due('c', 3), record(finding('quiet')), due('a', 1)]);
      await store.commit([update('web', 1, { findings: [due('b', 2)] })], []);
      expect(idsOf(await store.listOutbox(2))).toEqual(['a', 'b']);
      await store.writeFindings([record(finding('a'), { revision: 2 })]);
      expect(idsOf(await store.listOutbox(10))).toEqual(['b', 'c']);
    });

    it('adds up activity by cluster and day', async () => {
      const count = {
        group: '',
        resource: 'pods',
        user: 'ana',
        client: 'kubectl',
        type: 'update',
        writes: 2,
        withoutBodies: 1,
      };
      const coverage = { counts: [count], gaps: 1, tooLate: 0 };
      for (let i = 10; i < 50; i++) {
        await store.commit([], [activity({ events: 3, heardAt: `2026-01-01T00:${i}:00.000Z`, coverage })]);
      }
      await store.commit(
        [],
        [activity({ cluster: 'test', day: '2026-01-02', damaged: 1 }), activity({ day: '2025-12-31' })],
      );
      const days = sumByDay(await store.listActivity('2026-01-01')).sort((a, b) => a.day.localeCompare(b.day));
      expect(days).toMatchObject([
        {
          cluster: 'prod',
          events: 120,
          heardAt: '2026-01-01T00:49:00.000Z',
          coverage: { counts: [{ ...count, writes: 80, withoutBodies: 40 }], gaps: 40 },
        },
        { cluster: 'test', damaged: 1 },
      ]);
    });

    it("writes a bug's acts only over the revision before, and lists those under way", async () => {
      const act = { id: 'x', status: 'resolved', by: 'ana', at: at(0), filter: { namespace: ['shop'] } };
      const bug = (revision, more) => ({ bug: 'a', revision, acts: [{ ...act, ...more }], expiresAt: FAR_FUTURE });
      expect(await store.writeBug(bug(2))).toBe(false);
      expect(await store.writeBug(bug(1, { underWay: {} }))).toBe(true);
      expect(await store.writeBug(bug(1))).toBe(false);
      expect(await store.listBugsUnderWay()).toEqual(['a']);
      expect(await store.listOutbox(9)).toEqual([]);
      expect(await store.writeBug(bug(2))).toBe(true);
      expect(await store.listBugsUnderWay()).toEqual([]);
      expect(await store.readBugs(['a', 'a', 'b'])).toEqual(new Map([['a', bug(2)]]));
    });

    it('replaces a silence by its id', async () => {
      const silence = {
        id: 's',
        matchers: { rule: '*' },
        reason: 'known',
        createdBy: 'ana',
        createdAt: at(0),
        expiresAt: FAR_FUTURE,
      };
      await store.writeSilence(silence);
      await store.writeSilence({ ...silence, reason: 'being mended' });
      expect(await store.listSilences()).toEqual([{ ...silence, reason: 'being mended' }]);
    });

    it("writes alerting's state only over the revision before it", async () => {
      const state = (revision, value) => ({ key: 'channel/ops', revision, value, expiresAt: FAR_FUTURE });
      expect(await store.writeAlertState(state(2, {}))).toBe(false);
      expect(await store.writeAlertState(state(1, { a: 1 }))).toBe(true);
      expect(await store.writeAlertState(state(1, { a: 2 }))).toBe(false);
      expect(await store.writeAlertState(state(2, { a: [3] }))).toBe(true);
      expect(await store.readAlertState('channel/ops')).toMatchObject({ revision: 2, value: { a: [3] } });
    });
  });
}
