import { describe, expect, test } from 'vitest';
import { classify } from '../../lib/patch/classify.ts';

const [JSON_PATCH, MERGE, STRATEGIC, APPLY] = ['json-patch', 'merge-patch', 'strategic-merge-patch', 'apply'];
const NOW = '2026-03-01T10:00:00';
const WIDGET = { group: 'example.com', resource: 'widgets', name: 'a' };

const patch = (write) => ({
  cluster: 'c',
  auditID: '1',
  time: `${NOW}.500000Z`,
  verb: 'patch',
  object: { group: 'apps', resource: 'deployments', name: 'a' },
  user: 'u',
  query: {},
  code: 200,
  ...write,
});
const candidates = (write, before?) => classify(patch(write), before).candidates;
const refused = (code: number, message: string) => ({ code, refusal: { message } });
const finalizers = (...names: string[]) => ({ metadata: { finalizers: names } });
const labels = { metadata: { labels: { a: 'b' } } };
const manifest = { apiVersion: 'apps/v1', kind: 'Deployment', ...labels };
const owns = (manager: string, operation: string, label = 'a', time = NOW) => ({
  manager,
  operation,
  time: `${time}Z`,
  fieldsV1: { 'f:metadata': { 'f:labels': { [`f:${label}`]: {} } } },
});
const managed = (...entries) => ({
  query: { fieldManager: 'm' },
  request: manifest,
  managedFields: entries,
});

test('reports the evidence, and why more is not known', () => {
  expect(classify(patch({ request: labels, response: labels }))).toEqual({
    type: 'ambiguous',
    candidates: [MERGE, STRATEGIC],
    evidence: [
      'The body is an object, not a list of operations.',
      'The query has no `fieldManager`, which an apply needs.',
      'Its effect does not tell the rest apart.',
    ],
  });
  expect(classify(patch({ verb: 'deletecollection' })).type).toBe('delete');
});

test.each([
  ['a list of operations', { request: [] }, [JSON_PATCH]],
  ['force, even when false', { query: { force: false } }, [APPLY]],
  ['a patch that creates', { query: undefined, code: 201 }, [APPLY]],
  ['a field manager alone', { query: { fieldManager: 'm' }, request: manifest }, [MERGE, STRATEGIC, APPLY]],
  ['no URI', { query: undefined, request: manifest }, [MERGE, STRATEGIC, APPLY]],
  ['no URI and no kind', { query: undefined, request: labels }, [MERGE, STRATEGIC]],
  ['no URI and an emptied body', { query: undefined, request: {} }, [JSON_PATCH, MERGE, STRATEGIC]],
  ['a directive', { request: { metadata: { '$deleteFromPrimitiveList/finalizers': ['a'] } } }, [STRATEGIC]],
  ['a key that only looks like one', { request: { spec: { $ref: 'a' } } }, [MERGE, STRATEGIC]],
  ['a custom resource, whatever its body', { object: WIDGET, request: { spec: { $patch: 'delete' } } }, [MERGE]],
  ['an aggregated API', { object: { ...WIDGET, group: 'route.openshift.io' }, request: labels }, [MERGE, STRATEGIC]],
  ['an unknown group with no bodies', { object: WIDGET }, [JSON_PATCH, MERGE, STRATEGIC]],
  [
    '415',
    { object: WIDGET, ...refused(415, 'accepted media types include: application/apply-patch+yaml') },
    [STRATEGIC],
  ],
  ['an apply conflict', { query: undefined, ...refused(409, 'Apply failed with 1 conflict') }, [APPLY]],
  [
    'force on another type',
    { query: { force: true }, ...refused(422, 'PatchOptions is invalid: may not be specified for non-apply patch') },
    [JSON_PATCH, MERGE, STRATEGIC],
  ],
  [
    'operations sent as another type',
    { request: [], ...refused(400, 'json: cannot unmarshal array into Go value of type map[string]interface {}') },
    [MERGE, STRATEGIC],
  ],
])('the request: %s', (_, write, expected) => {
  expect(candidates(write)).toEqual(expected);
});

test.each([
  ['an Apply of this body', managed(owns('m', 'Apply')), [APPLY]],
  ['and an old Update', managed(owns('m', 'Apply'), owns('m', 'Update', 'z', '2025-01-01T00:00:00')), [APPLY]],
  ['and a new Update', managed(owns('m', 'Apply'), owns('m', 'Update')), [MERGE, STRATEGIC, APPLY]],
  ['an Apply of another body', managed(owns('m', 'Apply', 'z')), [MERGE, STRATEGIC]],
  ["another manager's Apply", managed(owns('other', 'Apply')), [MERGE, STRATEGIC]],
  [
    'no entry, after a body that sets nothing',
    { ...managed(owns('other', 'Update')), request: { ...manifest, metadata: { name: 'a' } } },
    [MERGE, STRATEGIC, APPLY],
  ],
  [
    "no URI, and another manager's Update in the same second",
    { ...managed(owns('m', 'Apply'), owns('other', 'Update')), query: undefined, userAgent: 'm/1.0' },
    [APPLY],
  ],
  ['of no use', managed({ manager: 7, fieldsV1: 'cut' }), [MERGE, STRATEGIC]],
])('managedFields: %s', (_, write, expected) => {
  expect(candidates(write)).toEqual(expected);
});

describe('replay', () => {
  const kept = { request: finalizers('b'), response: finalizers('b', 'a') };
  const dropped = { request: finalizers('b'), response: finalizers('b') };
  const containers = (container) => ({ spec: { template: { spec: { containers: [{ name: 'app', ...container }] } } } });
  const deletion = { metadata: { '$deleteFromPrimitiveList/finalizers': ['a'] } };

  test.each([
    ['an entry that was not sent survives', kept, undefined, [STRATEGIC]],
    ['an entry that was not sent is gone', dropped, finalizers('a'), [MERGE]],
    ['nothing is known of the version before', dropped, undefined, [MERGE, STRATEGIC]],
    [
      'other metadata shows a gap',
      dropped,
      { metadata: { finalizers: ['a'], labels: { a: 'b' } } },
      [MERGE, STRATEGIC],
    ],
    [
      'the precondition shows a gap',
      { ...dropped, request: { metadata: { finalizers: ['b'], resourceVersion: '9' } } },
      { metadata: { finalizers: ['a'], resourceVersion: '7' } },
      [MERGE, STRATEGIC],
    ],
    ['a webhook may have put it back', { ...kept, mutations: [{ webhook: 'w' }] }, finalizers('a'), [MERGE, STRATEGIC]],
    ['a subresource ignores that part', { ...kept, subresource: 'status' }, finalizers('a'), [MERGE, STRATEGIC]],
    ['the image survives', { request: containers({}), response: containers({ image: 'a' }) }, undefined, [STRATEGIC]],
    [
      'only a default survives',
      { request: containers({ image: 'a' }), response: containers({ image: 'a', imagePullPolicy: 'Always' }) },
      containers({ image: 'b', imagePullPolicy: 'Always' }),
      [MERGE, STRATEGIC],
    ],
    ['a directive is ignored', { request: deletion, response: finalizers('a') }, finalizers('a'), [MERGE]],
    [
      'a directive, with the effect of a merge patch',
      { ...dropped, request: { metadata: { finalizers: ['b'], '$setElementOrder/finalizers': ['b'] } } },
      finalizers('a'),
      [MERGE, STRATEGIC],
    ],
  ])('%s', (_, write, before, expected) => {
    expect(candidates(write, before)).toEqual(expected);
  });
});

test.each([
  ['kubectl/v1.34.0', 'kubectl-label', 'apps', [MERGE]],
  ['kubectl/v1.34.0', 'kubectl-client-side-apply', 'apps', [STRATEGIC]],
  ['kubectl/v1.34.0', 'kubectl-client-side-apply', 'apiextensions.k8s.io', [MERGE, STRATEGIC]],
  ['kubectl/v1.34.0', 'kubectl-patch', 'apps', [MERGE, STRATEGIC]],
  ['kubectl/v1.34.0', 'helm', 'apps', [MERGE, STRATEGIC]],
  ['Helm/3.19.0', 'helm', 'apps', [STRATEGIC]],
  ['kube-controller-manager/v1.34.0 system:serviceaccount:kube-system:deployment-controller', '', 'apps', [STRATEGIC]],
  [
    'kube-controller-manager/v1.34.0 system:serviceaccount:kube-system:generic-garbage-collector',
    '',
    'apps',
    [MERGE, STRATEGIC],
  ],
])('the client: %s as %s on %s', (userAgent, fieldManager, group, expected) => {
  const object = { group, resource: 'any', name: 'a' };
  expect(candidates({ userAgent, query: { fieldManager }, object, request: labels })).toEqual(expected);
});

test('a version that only a watch saw is not taken for an update', () => {
  const seen = { verb: 'update', user: '', watched: {}, object: WIDGET, request: undefined };
  expect(candidates(seen)).toEqual(['update', JSON_PATCH, MERGE, APPLY]);
  expect(candidates({ ...managed(owns('m', 'Update')), ...seen })).toEqual(['update', JSON_PATCH, MERGE]);
  expect(candidates({ ...managed(owns('m', 'Apply')), ...seen })).toEqual([APPLY]);
});
