import fc from 'fast-check';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { restore } from '../../lib/fixes/restore.ts';
import { applyJsonPatch } from '../../lib/patch/json-patch.ts';
import { KINDS } from '../patch/generated-patches.ts';
import { actor, changes, DEPLOYMENT, finalizers, HASH, version, WIDGET } from './stories.ts';

const CONFIG_MAP = { ...DEPLOYMENT, group: '', resource: 'configmaps' };

function restoreOf(before, current, { lost, handback = {}, object = DEPLOYMENT, ...more } = {}) {
  const { losses } = changes(object, before, current, lost);
  return restore({
    rule: 'field-overwritten',
    object,
    actor: actor(),
    before,
    current,
    losses: losses.map((loss) => ({ ...loss, handback: handback ?? undefined })),
    ...more,
  });
}
const operationsOf = ({ restore: command }) => JSON.parse(split(command).at(-1));
const spec = (values) => version({ spec: values });
const data = (values) => version({ data: values });

test('tests the uid and the list, then puts the entry back where it stood', () => {
  const current = { apiVersion: 'apps/v1', ...finalizers('a', 'c') };
  expect(restoreOf(finalizers('a', 'b', 'c'), current)).toEqual({
    restore: `kubectl patch deployments.v1.apps/cart --namespace=shop --type=json -p '${JSON.stringify([
      { op: 'test', path: '/metadata/uid', value: 'u-1' },
      { op: 'test', path: '/metadata/finalizers', value: ['a', 'c'] },
      { op: 'add', path: '/metadata/finalizers/1', value: 'b' },
    ])}'`,
  });
});

test('undoes any generated change exactly, and only once', () => {
  const { object } = KINDS.Deployment;
  const undoes = fc.property(object, object, (one, other) => {
    const [before, current] = [version(one), version(other)];
    fc.pre(changes(DEPLOYMENT, before, current).losses.length > 0);
    const operations = operationsOf(restoreOf(before, current));
    const restored = applyJsonPatch(current, operations);
    expect(changes(DEPLOYMENT, before, restored).losses).toEqual([]);
    expect(
      applyJsonPatch({ ...restored, metadata: { ...restored.metadata, resourceVersion: '8' } }, operations),
    ).toBeUndefined();
  });
  fc.assert(undoes, { seed: 1, numRuns: 300 });
});

test.each([HASH, 'long '.repeat(200), 'a&b'])('tests the resourceVersion in place of %.30s', (value) => {
  expect(operationsOf(restoreOf(data({ a: 'plain' }), data({ a: value }))).slice(1)).toEqual([
    { op: 'test', path: '/metadata/resourceVersion', value: '7' },
    { op: 'replace', path: '/data/a', value: 'plain' },
  ]);
});

test('gives replicas back', () => {
  expect(operationsOf(restoreOf(spec({ replicas: 5 }), spec({ replicas: 2 }))).at(-1).value).toBe(5);
});

test('sends status apart from the rest, which its subresource would ignore', () => {
  const commands = restoreOf({ ...data({ a: '1' }), status: { phase: 'a' } }, data({})).restore.split(' && ');
  expect(commands.map((command) => command.includes('--subresource=status')).sort()).toEqual([false, true]);
});

test('keeps cluster text as one visible, quoted word', () => {
  const text = `'; $(id) \`id\`\n\u001b[2J\u202e`;
  const fix = restoreOf(data({ a: text }), data({}));
  expect(fix.restore).toMatch(/^[ -~]+$/);
  expect(operationsOf(fix).at(-1).value).toBe(text);
});

test.each([
  [DEPLOYMENT, undefined, true],
  [WIDGET, 'status', true],
  [WIDGET, undefined, false],
])('the status of %j, written through %s', (object, subresource, viaStatus) => {
  const fix = restoreOf(version({ status: { phase: 'a' } }), version({}), { object, subresource });
  expect(fix.restore.includes('--subresource=status')).toBe(viaStatus);
});

const terminating = version({ metadata: { deletionTimestamp: '2026-01-01T00:00:00Z' } });
const containers = (env) => version({ spec: { containers: [{ name: 'a', env }] } });
const many = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => [index, 'a']));

test.each([
  ['gone', finalizers('a'), finalizers(), { current: undefined }, /is gone.*cleaned up/],
  ['terminating', finalizers('a'), terminating, {}, /being deleted/],
  ['a Secret', data({ a: HASH }), data({}), {}, /hashed/],
  [
    'a hashed ConfigMap',
    data({ a: HASH }),
    data({}),
    { object: CONFIG_MAP },
    /^The value is hashed.*`patchwatch scan --show-values --object configmaps\/shop\/cart`/,
  ],
  ['hashed in part', data({ a: `--password=${HASH} -v` }), data({}), {}, /hashed/],
  ['a hashed key', data({ [HASH]: 'a' }), data({}), {}, /hashed/],
  ['a cut hash', data({ a: 'redacted:0123…' }), data({}), {}, /hashed/],
  ['a rounded number', data({ a: 2 ** 63 }), data({}), {}, /too large/],
  ['a fight', spec({ replicas: 5 }), spec({ replicas: 2 }), { rule: 'field-fight' }, /no right side/],
  ['fewer replicas', spec({ replicas: 0 }), spec({ replicas: 2 }), {}, /take away replicas/],
  ['no replicas in place of the default', spec({ replicas: 0 }), spec({}), {}, /take away replicas/],
  ['the default in place of replicas', spec({}), spec({ replicas: 3 }), {}, /take away replicas/],
  ['a lower bound', spec({ maxReplicas: 3 }), spec({ maxReplicas: 9 }), {}, /take away replicas/],
  [
    'fewer instances',
    spec({ pool: { instances: 1 } }),
    spec({ pool: { instances: 3 } }),
    { object: WIDGET },
    /replicas/,
  ],
  ['a policy that deletes', spec({ reclaimPolicy: 'Delete' }), spec({ reclaimPolicy: 'Retain' }), {}, /deleted/],
  ['a time to live', spec({ ttlSecondsAfterFinished: 0 }), spec({}), {}, /deleted/],
  ['an evicting taint', spec({ taints: [{ key: 'a', effect: 'NoExecute' }] }), spec({ taints: [] }), {}, /evict/],
  ['from an older checkpoint', data({ a: '1' }), data({}), { handback: null }, /not known how.*write it again/],
  ['a manager named with an escape', data({ a: '1' }), data({}), { handback: { manager: 'a\u001b' } }, /safely/],
  ['changed since', data({ a: '1' }), data({ a: '2' }), { current: data({ a: '3' }) }, /later write/],
  [
    "in a Pod's spec",
    containers([{ name: 'A' }]),
    containers([]),
    { object: { ...CONFIG_MAP, resource: 'pods' } },
    /cannot be changed/,
  ],
  ['dropped by a webhook', data({ a: '1' }), data({}), { rule: 'webhook-dropped-field' }, /drop the field again/],
  ['too many', data(many), data({}), {}, /Too much/],
  ['too long', data({ a: 'a'.repeat(20_000) }), data({}), {}, /Too much/],
  ['named with an escape', data({ a: '1' }), data({}), { object: { ...DEPLOYMENT, name: 'a\u001b' } }, /safely/],
])('says why there is no command: %s', (_, before, current, more, note) => {
  expect(restoreOf(before, current, more)).toEqual({ restoreNote: expect.stringMatching(note) });
});

const RBAC = 'rbac.authorization.k8s.io';
const annotated = (key) => ({ metadata: { annotations: { [key]: 'a' } } });

test.each([
  [RBAC, 'roles', 'reader', { rules: [{ verbs: ['get'] }] }],
  [RBAC, 'clusterrolebindings', 'reader', { subjects: [{ name: 'a' }] }],
  [RBAC, 'clusterroles', 'reader', { metadata: { labels: { 'example.com/observe': 'true' } } }],
  ['', 'configmaps', 'aws-auth', { data: { mapAccounts: 'a' } }],
  ['', 'serviceaccounts', 'shop', annotated('eks.amazonaws.com/role-arn')],
  ['', 'namespaces', 'shop', { metadata: { labels: { 'pod-security.kubernetes.io/enforce': 'privileged' } } }],
  ['', 'services', 'shop', { spec: { loadBalancerSourceRanges: ['0.0.0.0/0'] } }],
  ['apps', 'deployments', 'cart', { spec: { template: { spec: { hostPID: true } } } }],
  ['networking.k8s.io', 'networkpolicies', 'shop', { spec: { ingress: [{}] } }],
  ['networking.k8s.io', 'ingresses', 'shop', annotated('example.com/whitelist-source-range')],
  ['admissionregistration.k8s.io', 'validatingwebhookconfigurations', 'a', { webhooks: [{ name: 'a' }] }],
  ['queues.example.com', 'queueusers', 'shop', { spec: { topics: ['orders'] } }],
])('grants no access through %s %s %s, but gives it its finalizer back', (group, resource, name, fields) => {
  const object = { group, resource, name };
  expect(restoreOf(version(fields), version({}), { object })).toEqual({
    restoreNote: expect.stringMatching(/may grant access/),
  });
  expect(restoreOf(finalizers('example.com/unbind-role'), finalizers(), { object })).toHaveProperty('restore');
});

test('restores what it can, and says what it cannot', () => {
  const fix = restoreOf(data({ a: HASH, b: 'plain' }), data({}));
  expect(fix.restore).not.toContain('redacted');
  expect(fix.restoreNote).toMatch(/1 of 2 .*hashed/);
});

test('warns of GitOps, but not for what is never in Git', () => {
  const labels = { 'kustomize.toolkit.fluxcd.io/name': 'apps' };
  const tracked = version({ metadata: { labels } });
  expect(restoreOf(data({ a: '1' }), data({}), { actor: actor('argocd-controller/v3') }).restoreNote).toMatch(
    /Argo CD will undo/,
  );
  expect(restoreOf({ ...tracked, data: { a: '1' } }, tracked).restoreNote).toMatch(/Flux manages/);
  expect(restoreOf(version({ metadata: { labels, finalizers: ['a'] } }), tracked)).not.toHaveProperty('restoreNote');
});
