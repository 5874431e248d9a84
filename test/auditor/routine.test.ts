// A scan only counts a routine history. Asking for each write's type makes it audit them all, which is the reference.
import { expect, it } from 'vitest';
import { scan } from '../../lib/scan/scan.ts';
import { event, inChunks, lines } from '../audit/events.ts';
import { events } from '../corpus.ts';
import { kubelet, kubernetes } from '../story.ts';

async function bothWays(log) {
  const run = (more) => scan(inChunks(lines(log), 65_536), { redactionKey: 'test', ...more });
  return [await run({}), await run({ onClassified() {} })];
}

const by = ({ user, agent }, n, overrides = {}) =>
  event({ user: { username: user }, userAgent: agent, ...overrides }, n);
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i + 1));

it('changes nothing in the result for the recorded log', async () => {
  const [quick, full] = await bothWays(events);
  expect(quick).toEqual(full);
});

it.each([3, 7])('changes no finding when one event in %i is missing', async (step) => {
  const [quick, full] = await bothWays(events.filter((_, i) => i % step > 0));
  expect(quick.findings).toEqual(full.findings);
  expect(quick.summary.writes).toBe(full.summary.writes);
});

it("still sees Kubernetes' own loops", async () => {
  const { requestObject: body } = event();
  const forbidden = { responseStatus: { metadata: {}, message: 'forbidden', code: 403 }, responseObject: undefined };
  const idle = times(200, (n) => by(kubelet, n, { requestObject: body, responseObject: body }));
  const refused = times(200, (n) => by(kubernetes('endpoint-controller'), n, forbidden));
  expect((await bothWays(idle))[0].findings).toMatchObject([{ rule: 'noop-write-loop' }]);
  expect((await bothWays(refused))[0].findings).toMatchObject([{ rule: 'rejected-write-loop' }]);
});

it("still counts a gap that a lock reveals among Kubernetes' own writes", async () => {
  const locked = (n) => by(kubelet, n, { objectRef: { ...event().objectRef, resourceVersion: `${n}` } });
  const [quick] = await bothWays([1, 2, 4].map(locked));
  expect(quick.summary.gaps).toBe(1);
});

it("counts a lone create, and still sees a webhook's part in one", async () => {
  const created = { verb: 'create', responseStatus: { metadata: {}, code: 201 } };
  const { responseObject } = event();
  const note = { configuration: 'old', webhook: 'old.example.com' };
  const dropping = event({
    ...created,
    requestObject: { ...responseObject, spec: { trafficDistribution: 'PreferClose' } },
    annotations: {
      'patch.webhook.admission.k8s.io/round_0_index_0': JSON.stringify({
        ...note,
        patch: [{ op: 'remove', path: '/spec/trafficDistribution' }],
      }),
    },
  });
  const [quick, full] = await bothWays([event(created)]);
  expect(quick).toEqual(full);
  expect((await bothWays([dropping]))[0].findings).toMatchObject([{ rule: 'webhook-dropped-field' }]);
});

it('counts an emptied collection once, and not the deletes that it implies', async () => {
  const emptied = by(kubernetes('namespace-controller'), 3, {
    verb: 'deletecollection',
    objectRef: { resource: 'services', namespace: 'shop', apiVersion: 'v1' },
    requestObject: undefined,
    responseObject: { kind: 'ServiceList', apiVersion: 'v1', items: [event({}, 2).responseObject] },
  });
  const [quick, full] = await bothWays([by(kubelet, 1), by(kubelet, 2), emptied]);
  expect(quick).toEqual(full);
  expect(quick.summary.writes).toBe(3);
});
