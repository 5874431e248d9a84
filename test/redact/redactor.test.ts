import { describe, expect, it } from 'vitest';
import { isRedacted, numberHashes } from '../../lib/redact/hashes.ts';
import { createRedactor } from '../../lib/redact/redactor.ts';
import { bytes, secrets } from '../corpus.ts';
import { read, writeOf } from '../input/events.ts';

const VALUE = 'hunter2-hunter2';
const ENCODED = Buffer.from(VALUE).toString('base64');
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

const redactorWith = (more = {}) => createRedactor({ key: 'test', configMaps: false, paths: [], ...more });

/** Reads a write to that resource, and checks what holds for every redacted one. */
function redacted(resource, overrides, settings = {}) {
  const redactor = redactorWith(settings);
  const objectRef = { resource, namespace: 'shop', name: 'login' };
  const write = writeOf({ verb: 'patch', objectRef, ...overrides }, { redactor });
  expect(JSON.stringify(write)).not.toMatch(/hunter2|aHVudGVy/);
  expect(redactor.write(write)).toEqual(write);
  return write;
}
const request = (resource, requestObject, settings) => redacted(resource, { requestObject }, settings).request;
const message = (resource, text, more) =>
  redacted(resource, { responseStatus: { code: 422, message: text }, ...more }).refusal.message;

const HASH = request('secrets', { data: { a: ENCODED } }).data.a;

it('leaves no value of the recorded log, and changes nothing the second time', async () => {
  const redactor = redactorWith({ configMaps: true });
  const { writes } = await read(bytes, { redactor });
  const text = JSON.stringify(writes);
  expect([...secrets, 'shop.apps.example'].filter((value) => text.includes(value))).toEqual([]);
  expect(JSON.stringify(writes.map(redactor.write))).toBe(text);
});

describe("a Secret's value hashes alike", () => {
  it.each([
    ['in stringData', (v) => ({ stringData: { a: v } }), VALUE],
    [
      'beside nulls and directives',
      (v) => ({ data: { $patch: 'replace', $retainKeys: ['a'], a: v, b: null, c: '' } }),
      ENCODED,
    ],
    ['in a JSON patch of one key', (v) => [{ op: 'test', path: '/data/tls.key', value: v }], ENCODED],
    ['in a JSON patch of a numeric key', (v) => [{ op: 'add', path: '/data/0', value: v }], ENCODED],
    ['in a JSON patch of the map', (v) => [{ op: 'add', path: '/stringData', value: { a: v } }], VALUE],
    ['in a JSON patch of the whole', (v) => [{ op: 'replace', path: '', value: { data: { a: v } } }], ENCODED],
    [
      'in last-applied',
      (v) => ({ metadata: { annotations: { [LAST_APPLIED]: `{"stringData":{"a":"${v}"}}\n` } } }),
      VALUE,
    ],
    [
      "in kapp's copy",
      (v) => ({ metadata: { annotations: { 'kapp.k14s.io/original': `{"data":{"a":"${v}"}}` } } }),
      ENCODED,
    ],
    ["in OpenShift's copy", (v) => ({ metadata: { annotations: { 'openshift.io/token-secret.value': v } } }), VALUE],
    [
      'in a JSON patch of last-applied',
      (v) => [
        { op: 'add', path: `/metadata/annotations/${LAST_APPLIED.replace('/', '~1')}`, value: `{"data":{"a":"${v}"}}` },
      ],
      ENCODED,
    ],
    ['under __proto__', (v) => JSON.parse(`{"data":{"__proto__":"${v}"}}`), ENCODED],
    ['in a field that the server would refuse', (v) => ({ Data: { a: v } }), VALUE],
  ])('%s', (_, body, value) =>
    expect(JSON.stringify(request('secrets', body(value)))).toBe(JSON.stringify(body(HASH))),
  );

  it("in a response and a webhook's patch", () => {
    const patch = [{ op: 'add', path: '/data/a', value: ENCODED }];
    const annotations = { 'patch.webhook.admission.k8s.io/round_0_index_0': JSON.stringify({ webhook: 'w', patch }) };
    const write = redacted('secrets', { annotations, responseObject: { data: { a: ENCODED } } });
    expect([write.response.data.a, write.mutations[0].patch[0].value]).toEqual([HASH, HASH]);
  });

  it('inside another object', () => {
    const body = (a) => ({ objects: [{ kind: 'Secret', stringData: { a } }] });
    expect(request('templates', body(VALUE))).toEqual(body(HASH));
  });

  it('in a ConfigMap, if asked', () => {
    const body = { data: { a: VALUE }, binaryData: { b: ENCODED } };
    expect(request('configmaps', body, { configMaps: true })).toEqual({ data: { a: HASH }, binaryData: { b: HASH } });
  });
});

it.each([
  [
    'a packed copy of the manifest',
    { metadata: { annotations: { 'objectset.rio.cattle.io/applied': ENCODED.repeat(5) } } },
  ],
  ['a cut copy', { metadata: { annotations: { [LAST_APPLIED]: `{"data":{"a":"${ENCODED}` } } }],
  ['an operation without a path', [{ op: 'add', value: VALUE }]],
  ['an operation with a misspelt value', [{ op: 'add', path: '/data/a', vaule: VALUE }]],
  ['data that is no map', { data: [VALUE] }],
])('hashes %s', (_, body) => expect(isRedacted(request('secrets', body))).toBe(true));

it('hashes the Secrets that a deletecollection lists', async () => {
  const items = [{ metadata: { name: 'a' }, data: { a: ENCODED } }];
  redacted('secrets', { verb: 'deletecollection', responseObject: { kind: 'SecretList', items } });
});

it("hashes a ConfigMap's values line by line", () => {
  const { data } = request('configmaps', { data: { a: `${VALUE}\n\n${VALUE}\n` } }, { configMaps: true });
  expect(data.a).toBe(`${HASH}\n\n${HASH}\n`);
});

it('shows ConfigMaps unless asked, and aws-auth always', () => {
  const requestObject = { data: { a: 'plain' } };
  const objectRef = { resource: 'configmaps', namespace: 'kube-system', name: 'aws-auth' };
  expect(request('configmaps', requestObject)).toEqual(requestObject);
  expect(redacted('', { objectRef, requestObject }, { configMaps: true }).request).toEqual(requestObject);
});

it('names its key only where it hashed something, and hashes differently under another', () => {
  const body = { requestObject: { data: { a: ENCODED } } };
  const [ours, theirs] = [redacted('secrets', body), redacted('secrets', body, { key: 'other' })];
  expect(theirs.request.data.a).not.toBe(HASH);
  expect(theirs.redactionKey).not.toBe(ours.redactionKey);
  expect(redactorWith().write(theirs).redactionKey).toBe(theirs.redactionKey);
  expect(redacted('services', {}).redactionKey).toBeUndefined();
});

describe('variables', () => {
  const pod = (...env) => ({ spec: { containers: [{ name: 'app', env }] } });

  it.each(['DB_PASSWORD', 'apiKey', 'GITHUB_TOKEN', 'AWS_SECRET_ACCESS_KEY', 'DB_PASS', 'SENTRY_DSN'])(
    'hashes %s',
    (name) => {
      expect(request('pods', pod({ name, value: VALUE }))).toEqual(pod({ name, value: HASH }));
    },
  );

  it.each(['LOG_LEVEL', 'PASSWORD_FILE', 'SECRET_NAME', 'MAX_TOKENS', 'AUTHOR', 'KEYCLOAK_URL'])('shows %s', (name) => {
    expect(request('pods', pod({ name, value: 'x' }))).toEqual(pod({ name, value: 'x' }));
  });

  it('hashes a URL with a password, and a map of variables', () => {
    expect(isRedacted(request('pods', pod({ name: 'DB', value: `postgres://app:${VALUE}@db/shop` })))).toBe(true);
    expect(request('apps', { env: { TOKEN: VALUE, MODE: 'a' } })).toEqual({ env: { TOKEN: HASH, MODE: 'a' } });
  });

  it('treats a value that a JSON patch reaches by index as the response does, and hashes it when in doubt', () => {
    const set = (value) => [{ op: 'replace', path: '/spec/containers/0/env/0/value', value }];
    const patched = (name, value) =>
      redacted('pods', { requestObject: set(value), responseObject: pod({ name, value }) });
    expect(patched('TOKEN', VALUE).request).toEqual(set(HASH));
    expect(patched('MODE', 'fast').request).toEqual(set('fast'));
    expect(request('pods', set(VALUE))).toEqual(set(HASH));
  });
});

describe("a user's path", () => {
  const paths = [{ path: 'spec.users[name=admin].keys', object: { resource: 'databases' } }];

  it.each([
    ['an object', (v) => ({ spec: { users: [{ name: 'admin', keys: [v] }], size: 'big' } })],
    ['a JSON patch', (v) => [{ op: 'add', path: '/spec/users/3/keys/-', value: v }]],
    ['a directive', (v) => ({ spec: { users: [{ '$deleteFromPrimitiveList/keys': [v] }] } })],
  ])('is hashed in %s', (_, body) => expect(request('databases', body(VALUE), { paths })).toEqual(body(HASH)));

  it('is hashed where managedFields spell it out', () => {
    const users = { 'k:{"name":"admin"}': { 'f:keys': { [`v:"${VALUE}"`]: {} } } };
    const managedFields = [{ fieldsV1: { 'f:spec': { 'f:users': users } } }];
    const responseObject = { metadata: { managedFields }, spec: { users: [{ name: 'admin', keys: [VALUE] }] } };
    expect(JSON.stringify(redacted('databases', { responseObject }, { paths }).managedFields)).toContain(HASH);
  });

  it.each(['deployments.apps', 'Deployment', 'deploy'])('may name its kind as %s', (resource) => {
    const objectRef = { apiGroup: 'apps', resource: 'deployments', namespace: 'shop', name: 'cart' };
    const settings = { paths: [{ path: 'spec.word', object: { resource } }] };
    const write = redacted('', { objectRef, requestObject: { spec: { word: 'tiger' } } }, settings);
    expect(isRedacted(write.request)).toBe(true);
  });

  it('spares other kinds, and what identifies an object', () => {
    const body = { spec: { users: [{ keys: ['open'] }] } };
    expect(request('pods', body, { paths })).toEqual(body);
    expect(redacted('pods', {}, { paths: [{ path: '*' }] }).response.metadata).toMatchObject({
      uid: 'u-1',
      resourceVersion: '2',
    });
  });
});

describe('an error message', () => {
  it.each([
    [
      `Secret "login" is invalid: data[a]: Invalid value: "${VALUE}": bad`,
      'Secret "login" is invalid: data[a]: Invalid value: [redacted]',
    ],
    [
      `admission webhook "w" denied the request: ${VALUE} is weak`,
      'admission webhook "w" denied the request: [redacted]',
    ],
    [`type: Invalid value: "${VALUE}": field is immutable`, 'type: Invalid value: [redacted]: field is immutable'],
    [`cannot parse "${VALUE}" as base64`, 'cannot parse "[redacted]" as base64'],
    [`bad patch {"data":{"a":"${ENCODED}"}}`, 'bad patch [redacted]'],
    ['Apply failed with 1 conflict: conflict with "helm" using v1: .data.a'],
    ['Apply failed with 2 conflicts: conflicts with "helm" using v1:\n- .data.a\n- .data.b'],
    ['Operation cannot be fulfilled on secrets "login": the object has been modified'],
  ])('about a Secret whose body is not logged: %s', (text, expected = text) =>
    expect(message('secrets', text)).toBe(expected),
  );

  it('loses a value that its request held, in either encoding', () => {
    const requestObject = { data: { a: ENCODED } };
    expect(message('secrets', `neither ${VALUE} nor ${ENCODED}`, { requestObject })).toBe(
      'neither [redacted] nor [redacted]',
    );
  });

  it.each([
    ['a JSON diff', `@@ -1 +1 @@\n  "Name": "DB_PASSWORD",\n- "Value": "${VALUE}",\n+ "Value": "${VALUE}2",`],
    ['a hunk that starts at the value', `"Name": "MODE",\n@@ -9 +9 @@\n  "Value": "${VALUE}",`],
    ['a renamed variable', `- "Name": "TOKEN",\n+ "Name": "MODE",\n- "Value": "${VALUE}",`],
    ['a Go diff', `- \t{Name: "TOKEN", Value: "${VALUE}"},`],
    ['a Go diff of a long value', `Name: "TOKEN",\nValue: strings.Join({\n"${VALUE}",\n- "a",\n}, ""),`],
    ['a message that is cut', `Name: "TOKEN", Value: "${`${VALUE} `.repeat(5000)}"`],
    ['a Go value', `Invalid value: core.EnvVar{Name:"TOKEN", Value:"${VALUE}"}`],
    ['escaped JSON', `Invalid value: ${JSON.stringify(JSON.stringify({ name: 'TOKEN', value: `a"${VALUE}` }))}: bad`],
  ])("loses a credential's value in %s", (_, text) => expect(message('pods', text)).toContain('[redacted]'));

  it.each(['- "Name": "MODE",\n- "Value": "fast",', 'spec.clusterIP: Invalid value: "None": field is immutable'])(
    'keeps %j',
    (text) => expect(message('pods', text)).toBe(text),
  );
});

it('numbers hashes so that equal values still look equal', () => {
  const other = `redacted:${'0'.repeat(16)}`;
  expect(numberHashes([HASH, other, `was ${HASH}`, `${HASH.slice(0, 14)}…`])).toEqual([
    'redacted:#1',
    'redacted:#2',
    'was redacted:#1',
    'redacted:…',
  ]);
});
