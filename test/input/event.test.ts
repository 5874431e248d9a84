import { describe, expect, it } from 'vitest';
import { readDocument } from '../../lib/input/read.ts';
import { isAudited } from '../../lib/kubernetes/relevance.ts';
import { classify } from '../../lib/patch/classify.ts';
import { bytes, events } from '../corpus.ts';
import { event, options, read, writeOf } from './events.ts';

it('reads the same writes from text as from parsed events', async () => {
  const fromText = await read(bytes);
  expect(fromText.writes.filter((write) => write.managedFields).length).toBeGreaterThan(500);
  expect(JSON.stringify(fromText.writes)).toBe(JSON.stringify(readDocument(events, options).writes));
});

it("leaves managedFields where they are in a patch and in a template, and cuts out the response's", async () => {
  const managedFields = [{ manager: 'a', fieldsV1: { 'f:spec': {} } }];
  const template = { metadata: { managedFields } };
  for (const [verb, requestObject] of [
    ['patch', template],
    ['update', { spec: { template } }],
  ]) {
    const { writes } = await read(JSON.stringify(event({ verb, requestObject, responseObject: template })));
    expect(writes[0]).toMatchObject({ request: requestObject, managedFields });
    expect(writes[0].response).toEqual({ metadata: {} });
  }
});

it.each([
  { stage: 'RequestReceived' },
  { stage: 'ResponseStarted' },
  { verb: 'watch' },
  { verb: 'post', objectRef: undefined },
])('counts %o as an event, but no write', (overrides) =>
  expect(readDocument(event(overrides), options)).toMatchObject({ events: 1, writes: [], damaged: [] }),
);

it.each([
  ['an impersonation', { impersonatedUser: { username: 'bob' } }, { user: 'bob', impersonator: 'alice' }],
  ['a query', { requestURI: '/x?fieldManager=a%20b&force=True' }, { query: { fieldManager: 'a b', force: true } }],
  ['force=false', { requestURI: '/x?force=false' }, { query: { force: false } }],
  ['a dry run', { requestURI: '/x?dryRun=All' }, { dryRun: true }],
  ["a delete's dry run", { verb: 'delete', requestObject: { dryRun: ['All'] } }, { dryRun: true }],
  ['a lock', { objectRef: { resource: 'pods', name: 'a', resourceVersion: '7' } }, { precondition: '7' }],
  ['a shifted time', { stageTimestamp: '2026-03-01T12:00:00.5+02:00' }, { time: '2026-03-01T10:00:00.500000Z' }],
  ['nanoseconds', { stageTimestamp: '2026-03-01T10:00:00.123456789Z' }, { time: '2026-03-01T10:00:00.123456Z' }],
  ['a generated name', { verb: 'create', objectRef: { resource: 'services' } }, { object: { name: 'web' } }],
  ['a panic', { stage: 'Panic', responseStatus: { code: 500, message: 'boom' } }, { refusal: { message: 'boom' } }],
  ['a line break in a name', { objectRef: { resource: 'pods', name: 'a\nb' } }, { object: { name: 'a\ufffdb' } }],
])('reads %s', (_, overrides, expected) => expect(writeOf(overrides)).toMatchObject(expected));

it('puts a Namespace in no namespace', () => {
  const { object } = writeOf({ objectRef: { resource: 'namespaces', namespace: 'shop', name: 'shop' } });
  expect(object).toEqual({ group: '', resource: 'namespaces', name: 'shop' });
});

it("takes the uid from a delete's Status, which is no response", () => {
  const write = writeOf({
    verb: 'delete',
    responseObject: { kind: 'Status', apiVersion: 'v1', details: { uid: 'u-9' } },
  });
  expect([write.uid, write.response]).toEqual(['u-9', undefined]);
});

it('gives a refusal its reason and the fields that it names', () => {
  const details = { causes: [{ field: 'spec.clusterIP' }, { message: 'no field' }] };
  const write = writeOf({ responseStatus: { code: 422, reason: 'Invalid', message: 'no', details } });
  expect([write.refusal, write.response]).toEqual([
    { reason: 'Invalid', message: 'no', causes: ['spec.clusterIP'] },
    undefined,
  ]);
});

it('lists the webhooks that changed a request, in the order in which they ran', () => {
  const patch = [{ op: 'remove', path: '/spec/a' }];
  const note = (webhook, more) => JSON.stringify({ configuration: 'c', webhook, ...more });
  const annotations = {
    'mutation.webhook.admission.k8s.io/round_0_index_10': note('late', { mutated: true }),
    'mutation.webhook.admission.k8s.io/round_0_index_2': note('early', { mutated: true }),
    'mutation.webhook.admission.k8s.io/round_0_index_3': note('idle', { mutated: false }),
    'patch.webhook.admission.k8s.io/round_0_index_2': note('early', { patch }),
  };
  expect(writeOf({ annotations }).mutations).toEqual([
    { webhook: 'early', configuration: 'c', patch },
    { webhook: 'late', configuration: 'c' },
  ]);
});

it('implies a delete for each object that a deletecollection lists', () => {
  const items = ['a', 'b'].map((name) => ({ metadata: { name, namespace: 'shop', uid: `u-${name}` } }));
  const objectRef = { resource: 'pods', namespace: 'shop' };
  const record = event({
    verb: 'deletecollection',
    objectRef,
    responseObject: { kind: 'PodList', apiVersion: 'v1', items },
  });
  expect(readDocument(record, options)).toMatchObject({
    events: 1,
    writes: [
      { verb: 'deletecollection', object: { name: '' } },
      { verb: 'delete', implied: true, uid: 'u-a', object: { name: 'a' }, response: { kind: 'Pod' } },
      { verb: 'delete', implied: true, uid: 'u-b', object: { name: 'b' } },
    ],
  });
});

it.each([
  [{ resource: 'leases', apiGroup: 'coordination.k8s.io' }, false],
  [{ resource: 'events' }, false],
  [{ resource: 'tokenreviews', apiGroup: 'authentication.k8s.io' }, false],
  [{ resource: 'oauthaccesstokens', apiGroup: 'oauth.openshift.io' }, false],
  [{ resource: 'serviceaccounts', subresource: 'token' }, false],
  [{ resource: 'pods', subresource: 'exec' }, false],
  [{ resource: 'pods', subresource: 'eviction' }, true],
  [{ resource: 'events', apiGroup: 'calendar.example' }, true],
])('audits %o: %s', (kind, audited) => {
  const write = writeOf({ objectRef: { name: 'web', ...kind } });
  expect(isAudited(write)).toBe(audited);
  expect('metadata' in write.response).toBe(audited);
});

describe('a GKE entry', () => {
  const entry = (payload = {}, more = {}) => ({
    insertId: 'i-1',
    timestamp: '2026-03-01T10:00:00.25Z',
    resource: { labels: { project_id: 'p', location: 'europe-west1', cluster_name: 'prod' } },
    protoPayload: {
      serviceName: 'k8s.io',
      methodName: 'io.k8s.apps.v1.deployments.scale.patch',
      resourceName: 'apps/v1/namespaces/shop/deployments/cart/scale',
      authenticationInfo: { principalEmail: 'a@example.com' },
      request: { '@type': 'k8s.io/Patch', spec: { replicas: 2 } },
      ...payload,
    },
    ...more,
  });
  const writeFrom = (record) => readDocument(record, options).writes[0];

  it('has no query and no @type', () => {
    expect(writeFrom(entry())).toEqual({
      cluster: 'p:europe-west1:prod',
      auditID: 'i-1',
      time: '2026-03-01T10:00:00.250000Z',
      verb: 'patch',
      object: { group: 'apps', resource: 'deployments', namespace: 'shop', name: 'cart' },
      version: 'v1',
      subresource: 'scale',
      user: 'a@example.com',
      code: 200,
      request: { spec: { replicas: 2 } },
    });
  });

  it('may come by Pub/Sub push', () => {
    const push = { message: { data: Buffer.from(JSON.stringify(entry())).toString('base64') }, subscription: 's' };
    expect(writeFrom(push)).toEqual(writeFrom(entry()));
  });

  it.each([
    ['core/v1/namespaces/shop', undefined],
    ['core/v1/namespaces/shop/finalize', 'finalize'],
    ['core/v1/namespaces/shop/namespaces/shop', undefined],
  ])('names a Namespace as %s', (resourceName, subresource) => {
    const write = writeFrom(entry({ resourceName }));
    expect([write.object, write.subresource]).toEqual([
      { group: '', resource: 'namespaces', name: 'shop' },
      subresource,
    ]);
  });

  it.each([
    [{ status: {} }, 200],
    [{ status: { code: 10, message: 'modified' } }, 409],
    [{ status: { code: 3, message: 'Pod "a" is invalid: spec' } }, 422],
    [{ status: { code: 3 }, response: { kind: 'Status', code: 415 } }, 415],
  ])('turns %j into %i', (payload, code) => expect(writeFrom(entry(payload)).code).toBe(code));

  it('marks a dry run by a label', () => {
    expect(writeFrom(entry({}, { labels: { 'command.gke.io/dryRun': 'All' } })).dryRun).toBe(true);
  });

  it.each(['attach', 'exec', 'portforward'])('is no failure when %s opened its stream', (stream) => {
    const target = {
      methodName: `io.k8s.core.v1.pods.${stream}.create`,
      resourceName: `core/v1/namespaces/shop/pods/web/${stream}`,
    };
    const ended = (status) => writeFrom(entry({ ...target, request: undefined, status }));
    expect(ended({ code: 2 })).toMatchObject({ code: 101, refusal: undefined, object: { group: '' } });
    expect(ended({ code: 7, message: 'forbidden' }).code).toBe(403);
  });

  it.each([
    ['only its request', { request: { '@type': 'k8s.io/Patch', status: { phase: 'Running' } } }],
    ['no body', { request: undefined }],
    ['no user agent', { requestMetadata: undefined }],
  ])("shows a kubelet's patch to be strategic with %s", (_, payload) => {
    const patch = entry({
      methodName: 'io.k8s.core.v1.pods.status.patch',
      resourceName: 'core/v1/namespaces/shop/pods/web/status',
      authenticationInfo: { principalEmail: 'system:node:a' },
      requestMetadata: { callerSuppliedUserAgent: 'kubelet/v1.34.3' },
      ...payload,
    });
    expect(classify(writeFrom(patch)).type).toBe('strategic-merge-patch');
  });

  it('has no request when only its type was stored', () => {
    expect(writeFrom(entry({ request: { '@type': 'k8s.io/Patch' } })).request).toBeUndefined();
  });
});

it('takes the group `core` for the core group', () => {
  const { objectRef } = event();
  expect(writeOf({ objectRef: { ...objectRef, apiGroup: 'core' } })).toEqual(writeOf({}));
});

describe('a namespace that the request gives a cluster-scoped object', () => {
  const objectRef = { resource: 'persistentvolumes', namespace: 'shop', name: 'archive' };
  const responseObject = { kind: 'PersistentVolume', apiVersion: 'v1', metadata: { name: 'archive' } };

  it.each([
    ['by the URI', { requestURI: '/api/v1/persistentvolumes/archive', responseObject: undefined }],
    ['by the response, where no URI is logged', { requestURI: undefined, responseObject }],
  ])('is known for a stray one %s', (_, logged) => {
    expect(writeOf({ objectRef, ...logged }).object).toEqual({
      group: '',
      resource: 'persistentvolumes',
      name: 'archive',
    });
  });
});
