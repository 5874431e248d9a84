import Ajv from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import { at, finding, record } from '../../store/records.ts';
import { controller, finalizers, helm, labels, Story } from '../../story.ts';
import { alibi, finalizerEvent, lostFinalizer } from '../service.ts';
import { testApi } from './api.ts';

const LOSSES = '/v1/findings?rule=finalizer-overwritten';
const TIMELINE = '/v1/timeline?cluster=prod&resource=services&namespace=shop&name=web';

async function withLoss(settings = {}) {
  const api = testApi({ settings });
  await api.post(lostFinalizer());
  const [{ id }] = (await api.get(LOSSES)).items;
  return { ...api, path: `/v1/findings/${id}` };
}

async function pages(api, path) {
  const all = [await api.get(path)];
  while (all.at(-1).nextCursor) all.push(await api.get(`${path}&cursor=${all.at(-1).nextCursor}`));
  return all.map(({ items }) => items);
}

describe('lists', () => {
  it('page through findings newest first, filtered by alias and by time in any zone', async () => {
    const api = testApi({ settings: { clusters: [{ name: 'prod', alias: 'eu' }] } });
    await api.store.writeFindings([1, 2, 3].map((n) => record(finding(`f${n}`, { firstSeen: at(n) }))));
    const ids = async (query) => (await pages(api, `/v1/findings?${query}`)).map((page) => page.map(({ id }) => id));
    expect(await ids('limit=2&cluster=eu')).toEqual([['f3', 'f2'], ['f1']]);
    expect(await ids('since=2026-01-01T01:00:02%2B01:00&until=2026-01-01T00:00:02Z')).toEqual([['f2']]);
    expect(await ids('since=2026-01-01T00:00:02.000001Z')).toEqual([['f3']]);
  });

  it('group by bug, worst first', async () => {
    const api = testApi();
    const findings = [
      finding('a', { bug: 'mild', severity: 'medium', lastSeen: at(9) }),
      finding('b', { bug: 'wide', severity: 'low' }),
      finding('c', { bug: 'wide', cluster: 'staging' }),
      finding('d', { bug: 'recent', lastSeen: at(5) }),
    ];
    await api.store.writeFindings(findings.map((one) => record(one)));
    expect(await pages(api, '/v1/bugs?limit=2')).toMatchObject([
      [{ bug: 'recent' }, { bug: 'wide', severity: 'high', objects: 2, clusters: 2, example: { id: 'c' } }],
      [{ bug: 'mild' }],
    ]);
  });

  it('leave out a withdrawn finding unless asked, and it cannot be triaged', async () => {
    const api = await withLoss();
    await api.post([alibi()]);
    expect((await api.get(LOSSES)).items).toEqual([]);
    expect((await api.get(`${LOSSES}&status=withdrawn`)).items).toHaveLength(1);
    expect((await api.call(`PATCH ${api.path}`, { status: 'resolved' })).status).toBe(409);
  });

  it("show an object's writes and the count of each type", async () => {
    const api = await withLoss();
    expect(await pages(api, `${TIMELINE}&limit=2`)).toMatchObject([
      [{ auditID: 'web-3', lossCount: 1 }, {}],
      [{ outcome: 'created' }],
    ]);
    expect((await api.get(`${TIMELINE}&until=${at(1)}`)).items).toMatchObject([{ auditID: 'web-1' }, {}]);
    const { writes, clients } = await api.get('/v1/statistics');
    expect(writes).toBe(3);
    expect(clients).toContainEqual(expect.objectContaining({ client: 'router', byType: { 'merge-patch': 1 } }));
  });
});

it('reopens a resolved finding that recurs', async () => {
  const api = await withLoss();
  const { body } = await api.call(`PATCH ${api.path}`, { status: 'resolved', note: 'v2 is out' });
  expect(body).toMatchObject({ status: 'resolved', triage: { by: 'local', note: 'v2 is out' } });
  const recreated = { uid: 'second', from: 86_410 };
  await api.post([
    finalizerEvent(4, 'deployer', [], { verb: 'delete', requestObject: {} }),
    ...lostFinalizer('web', recreated),
  ]);
  expect(await api.get(api.path)).toMatchObject({ status: 'open', count: 2, reopenedAt: expect.any(String) });
});

it('marks a finding as silenced until the silence expires or is ended', async () => {
  const api = await withLoss();
  const request = {
    matchers: { object: { namespace: 'sh*' } },
    reason: 'known',
    expiresAt: '2026-01-02T02:00:00+01:00',
  };
  const first = (await api.call('POST /v1/silences', request)).body;
  expect((await api.get(api.path)).silencedBy).toBe(first.id);
  expect((await api.call(`DELETE /v1/silences/${first.id}`)).status).toBe(204);
  expect((await api.get(api.path)).silencedBy).toBeUndefined();
  await api.call('POST /v1/silences', request);
  expect((await api.get('/v1/silences')).items).toHaveLength(1);
  api.time.now += 3_600_000;
  expect((await api.get('/v1/silences')).items).toEqual([]);
});

it('makes one silence of a request that is sent again, with the end that was asked for last', async () => {
  const api = testApi();
  const send = (expiresAt, more = {}) =>
    api.call('POST /v1/silences', { matchers: { cluster: 'a', rule: '*' }, reason: 'known', expiresAt, ...more });
  await Promise.all([send('2027-01-01T00:00:00Z'), send('2027-01-01T00:00:00Z')]);
  const again = await send('2027-01-01T00:00:09Z', { matchers: { rule: '*', cluster: 'a' } });
  expect((await api.get('/v1/silences')).items).toEqual([{ ...again.body, expiresAt: '2027-01-01T00:00:09.000Z' }]);

  for (const other of [{ reason: 'another' }, { matchers: { cluster: 'b' } }])
    await send('2027-01-01T00:00:00Z', other);
  expect((await api.get('/v1/silences')).items).toHaveLength(3);
});

describe('a mistake is problem+json', () => {
  const { call } = testApi();
  const silence = { matchers: { cluster: 'x' }, reason: 'known', expiresAt: '2027-01-01T00:00:00Z' };

  it.each([
    ...[
      'limit=201',
      'limit=0',
      'limit=x',
      'severity=urgent',
      'rule=x',
      'status=',
      'since=yesterday',
      'until=2026-02-30',
      'cursor=abc',
      'namspace=shop',
      'name=a&name=b',
    ].map((query) => [`GET /v1/findings?${query}`, undefined, query.split('=')[0]]),
    ['GET /v1/timeline?cluster=prod&name=web', undefined, 'resource'],
    ['PATCH /v1/findings/x', { status: 'withdrawn' }, 'status'],
    ['POST /v1/silences', { ...silence, matchers: { object: {} } }, 'matchers'],
    ['POST /v1/silences', { ...silence, matchers: { rule: 'fight' } }, 'matchers.rule'],
    ['POST /v1/silences', { ...silence, reason: ' ' }, 'reason'],
    ['POST /v1/silences', { ...silence, expiresAt: '2020-01-01T00:00:00Z' }, 'expiresAt'],
    ['POST /v1/clusters/a%0Ab/events', '', 'cluster'],
  ])('%s %j names %s', async (route, body, parameter) => {
    expect((await call(route, body)).body).toMatchObject({
      status: 400,
      parameter,
      detail: expect.stringContaining(parameter),
    });
  });

  it.each([
    ['GET /v1/findings/absent', undefined, 404],
    ['GET /v2/findings', undefined, 404],
    ['POST /v1/silences', '{"cut', 400],
    ['POST /v1/silences', { reason: 'x'.repeat(70_000) }, 413],
  ])('%s', async (route, body, status) => {
    const answer = await call(route, body);
    expect([answer.status, answer.headers.get('Content-Type')]).toEqual([status, 'application/problem+json']);
  });
});

it('describes every route in OpenAPI, and answers as described', async () => {
  const api = await withLoss();
  const { paths, components } = await api.get('/openapi.json');
  const described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method} ${path}`),
  );
  const signIn = { issuer: 'http://127.0.0.1', clientId: 'a', groups: [{ group: 'a' }] };
  const served = testApi({ settings: { signIn }, env: { PATCHWATCH_SESSION_KEY: 'k'.repeat(32) } })
    .app.routes.filter(({ path }) => !path.includes('*') && path !== '/openapi.json')
    .map(({ method, path }) => `${method.toLowerCase()} ${path.replace(/:(\w+)/, '{$1}')}`);
  expect(new Set(described)).toEqual(new Set(served));

  const ajv = new Ajv({ strict: false });
  const examples = {
    '/v1/findings/{id}': api.path,
    '/v1/findings/{id}/reproduction': `${api.path}/reproduction`,
    '/v1/timeline': TIMELINE,
    '/v1/objects': '/v1/objects?name=a',
  };
  for (const [path, { get }] of Object.entries(paths).filter(([path, { get }]) => get && !path.startsWith('/auth/'))) {
    const { schema } = get.responses[200].content['application/json'];
    const { status, body } = await api.call(`GET ${examples[path] ?? path}`);
    expect([status, ajv.validate({ ...schema, components }, body), ajv.errors], path).toEqual([200, true, null]);
  }
});

it('refuses a reproduction whose writes it cannot cut down to a size that it can publish', async () => {
  const story = new Story('Bucket')
    .create(helm(), { metadata: { annotations: { note: 'plain words '.repeat(100_000) } } })
    .merge(controller('dns'), finalizers('dns.io/x'))
    .times(60, (next, i) => next.merge(controller('ticker'), labels({ tick: `${i}` })))
    .merge(controller('balancer'), finalizers('lb.io/x'));
  const api = testApi();
  for (const event of story.events) await api.post([event]);
  const [{ id }] = (await api.get(LOSSES)).items;
  const { status, body } = await api.call(`GET /v1/findings/${id}/reproduction`);
  expect([status, body.detail]).toEqual([409, expect.stringContaining('too large')]);
});
