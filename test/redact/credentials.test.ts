import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { applyJsonPatch } from '../../lib/patch/json-patch.ts';
import { applyMergePatch } from '../../lib/patch/merge-patch.ts';
import { createRedactor } from '../../lib/redact/redactor.ts';
import { writeOf } from '../input/events.ts';

const options = { key: 'test', configMaps: false, paths: [] };
const redactor = createRedactor(options);
const objectRef = { apiGroup: 'example.com', resource: 'widgets', namespace: 'shop', name: 'a' };
const patched = (requestObject, responseObject, more = {}, by = redactor) =>
  writeOf({ verb: 'patch', objectRef, requestObject, responseObject, ...more }, { redactor: by });
const redact = (spec, by = redactor) => patched({ spec }, undefined, {}, by).request.spec;

/** A plain word: only its place gives it away. */
const WEAK = 'hunter';
const RANDOM = 'k3QzV8mWx1RbT7nYp4LdJ9';
const HEX = '9f86d081884c7d659a2feaa0c55ad015';
const UUID = '0b9c6f1e-52d4-4a7b-9c3e-71f08a2d6e45';
const base64 = (text) => Buffer.from(text).toString('base64');
const hashOf = (value) => redact({ password: value }).password;

/** The body with the hash where the value was, and all else as it was. */
function expectHashed(body, value) {
  const redacted = redact(body(value));
  expect(redacted).toEqual(body(hashOf(value)));
  expect(redact(redacted)).toEqual(redacted);
}

describe('a weak password is hashed, and nothing around it,', () => {
  it.each([
    (v) => ({ admin: { user: 'root', password: v } }),
    (v) => ({ oauth: { clientId: 'shop', clientSecret: v } }),
    (v) => ({ values: { db: { rootPassword: v, replicas: 2 } } }),
    (v) => ({ s3: { secretAccessKey: v, secret_key: v, 'api-key': v } }),
    (v) => ({ password: { value: v, secretName: 'db' } }),
    (v) => ({ tokens: { ci: v }, passwords: [v] }),
    (v) => ({ args: ['serve', '--db-password', v, '--port', '80'] }),
    (v) => ({ args: [`--token=${v}`, '-v'] }),
    (v) => ({ httpHeaders: [{ name: 'X-Api-Key', value: v }] }),
    (v) => ({ parameters: [{ key: 'db.password', value: v }] }),
    (v) => ({ annotations: { 'example.com/db-password': v } }),
    (v) => ({ template: { stringData: { anything: v } } }),
    (v) => ({ patch: [{ op: 'replace', path: '/spec/password', value: v }] }),
  ])('in %s', (body) => expectHashed(body, WEAK));

  it.each([
    '-Xmx1g -Ddb.password=% -Dmode=fast',
    'migrate --password % && serve',
    'migrate --password "%" && serve',
    "export PGPASSWORD='%'; psql",
    'postgres://app:%@db:5432/shop?sslmode=require',
    'redis://:%@cache',
    'app:%@tcp(db:3306)/shop',
    'exporter:%@(db:3306)/',
    'app:%@/shop',
    'app:%@db:5432/shop',
    'mc alias set local http://minio:9000 admin % && mc mb local/data',
    'rabbitmqctl add_user app %',
    'ldapsearch -x -D cn=admin -w % -b dc=example',
    'htpasswd -nbB admin %',
    'appendonly yes\nuser app on >% ~* +@all\n',
    'db:5432:shop:app:%\n',
    '"app" "%"\n',
    'PlainLoginModule required user_app="%";',
    '<property>\n<name>db.ConnectionPassword</name>\n<value>%</value>\n</property>',
    'https://example.com/hook?team=a&access_token=%&page=2',
    'Server=db;User Id=app;Password=%;Encrypt=true',
    'api-key=%,team=shop',
    'proxy_set_header Authorization "Bearer %";',
    'proxy_set_header X-Api-Key "%";',
    'curl -H "Authorization: Basic %" https://example.com',
    'curl -H "X-Auth-Token: %" https://example.com',
    'curl -u admin:% https://example.com',
    'mysql -uroot -p% shop',
    'redis-cli -h cache -a % ping',
    'maxmemory 1gb\nrequirepass %\n',
    '[db]\nuser = app\npassword = %\n',
    "CREATE USER app WITH PASSWORD '%' LOGIN",
    "CREATE USER app IDENTIFIED BY '%'",
    '<server><username>app</username><password>%</password></server>',
    '<property name="db.password" value="%"/>',
    '{"db":{"user":"app","password":"%"}}',
    '{"config":"{\\"token\\":\\"%\\"}"}',
    'echo {"user": "app", "password": "%"} > config',
    'replicas: 2\nauth:\n  rootPassword: %\n# password: %\n',
    'env:\n  - name: DB_PASSWORD\n    value: %\n  - name: MODE\n    value: fast\n',
    'args:\n  - --password\n  - %\n',
    'kind: Secret\nstringData:\n  anything: %\n---\nkind: ConfigMap\ndata:\n  mode: fast\n',
    'metadata:\n  name: {{ .Release.Name }}\nstringData:\n  anything: %\n',
    'env:\n- value: %\n  name: DB_PASSWORD\n- value: fast\n  name: MODE\n',
    'sasl:\n  passwords:\n  - %\n  users:\n  - app\n',
    'tokens:\n  ci: %\nmode: fast\n',
    'auth: {user: app, password: %, mode: fast}',
    'sasl: {passwords: [%]}',
    'args: [serve, --password, % ]',
    'values: "db:\\n  password: %\\n"',
    '{\n  "db": {\n    "password": "%",\n    "mode": "fast"\n  }\n}\n',
    'export PASSWORD_ADMIN=%; serve',
    'stats auth admin:%',
    'password = """%"""',
    '- op: add\n  path: /stringData/anything\n  value: %\n',
    '-----BEGIN RSA PRIVATE KEY-----\n%\n-----END RSA PRIVATE KEY-----\n',
  ])('in the text %j', (text) => {
    expectHashed((v) => ({ text: text.replaceAll('%', v) }), WEAK);
    expectHashed((v) => ({ env: [{ name: 'OPTIONS', value: text.replaceAll('%', v) }] }), WEAK);
  });
});

it.each([
  ['a block', `password: |\n  ${WEAK}\n  ${WEAK}\nmode: fast\n`],
  ['an anchor', `shared: &pw ${WEAK}\ndb:\n  password: *pw\nmode: fast\n`],
  ['a Secret on one line', `mode: fast\nstringData: {anything: ${WEAK}}\n`],
  ['a Secret whose kind comes last', `data:\n  a: ${base64(WEAK)}\nkind: Secret\nmode: fast\n`],
  ['a passphrase', `password: correct ${WEAK} staple\nmode: fast\n`],
  ['YAML in YAML', `values: |\n  kind: Secret\n  data:\n    a: ${base64(WEAK)}\nmode: fast\n`],
  ['a URL whose password has @', `mode: fast, amqp://app:a@${WEAK}@queue/`],
  ['a token in the place of a user', `mode: fast, nats://X${WEAK}2@queue:4222`],
  ['JSON that is cut short', `{"mode":"fast","env":[{"name":"TOKEN","value":"${WEAK}`],
  ['a key that is cut short', `mode: fast\n-----BEGIN PRIVATE KEY-----\n${WEAK}`],
])('hashes %s', (_, text) => {
  expect(redactor.text(text)).not.toMatch(/hunter|aHVudGVy|staple/);
  expect(redactor.text(text)).toContain('fast');
});

describe('a value gives itself away', () => {
  it.each([
    RANDOM,
    HEX,
    UUID,
    'Winter2024!',
    'hunter2',
    'Welcome@123',
    'AB12-CD34-EF56-GH78',
    'a(9;Zk=p&Q2',
    'xK9#mP2$vL8@qR5!wN3&',
    'wJq7/K7MDENG+bPxRf2CYzz9Lm3Q0aT8vHs1uBe4',
    `AKIA${'EXAMPLE0'.repeat(2)}`,
    `ghp_${'Example1'.repeat(5)}`,
    `xoxb-${'1234567890-'.repeat(2)}example`,
    `eyJhbGciOiJub25lIn0.${Buffer.from('{"sub":"a"}').toString('base64url')}.c2lnbmF0dXJl`,
  ])('as %s does', (value) => {
    expectHashed((v) => ({ env: [{ name: 'PAYMENTS', value: v }], args: [v], upstream: v }), value);
  });

  it.each(['https://hooks.example.com/services/T01/B02/%', 'run % now', 'https://%@git.example.com/a', 'a=%'])(
    'inside %s',
    (text) => expectHashed((v) => ({ text: text.replace('%', v) }), RANDOM),
  );

  it.each([
    (v) => ({ [v]: 'alice' }),
    (v) => ({ name: v, image: v }),
    (v) => ({ clients: [{ uid: v, labels: { team: v } }] }),
  ])('in JSON inside a text, where no schema makes it a key or a name: %s', (document) => {
    const inTexts = (text) => ({ args: [text], metadata: { annotations: { 'example.com/clients': text } } });
    expectHashed((v) => inTexts(JSON.stringify(document(v))), 'Winter2024x');
  });

  it('all but seldom, if it is random', () => {
    const tokens = fc.sample(fc.noBias(fc.uint8Array({ minLength: 18, maxLength: 18 })), { numRuns: 2000, seed: 1 });
    for (const encoding of ['base64', 'base64url', 'hex']) {
      const shown = tokens.map((bytes) => Buffer.from(bytes).toString(encoding)).filter((t) => redactor.text(t) === t);
      expect(shown.length, `${shown}`).toBeLessThan(3);
    }
  });
});

it('shows what the schema of a built-in kind makes a name, and hashes the same in a custom resource', () => {
  const spec = { caBundle: base64(RANDOM), volumeHandle: RANDOM, containerID: `containerd://${HEX}` };
  const builtIn = (body) => patched(body, null, { objectRef: { resource: 'persistentvolumes', name: 'a' } }).request;
  expect(builtIn({ spec })).toEqual({ spec });
  expect(JSON.stringify(builtIn({ spec: { volumeAttributes: spec }, metadata: { annotations: spec } }))).not.toContain(
    RANDOM,
  );
  expect(JSON.stringify(redact(spec))).not.toMatch(new RegExp(`${RANDOM}|${HEX}`));
});

it.each([
  { image: `registry.example.com:5000/token@sha256:${HEX}${HEX}` },
  { env: [{ name: 'RELATED', value: `registry.example.com/app@sha256:${HEX}${HEX}` }] },
  { targetRevision: `${HEX}01234567`, commit: '5be1c0d' },
  { name: 'cart-5d8f7c9b6d-x2k4p', uid: UUID, labels: { 'pod-template-hash': '5d8f7c9b6d', 'config-hash': HEX } },
  { sizes: ['500m', '1.5Gi', '25%', '1h30m', 'v1.34.3-rc1', '2026-03-01T10:00:00.5Z', '*/5 * * * *', '10.0.0.0/16'] },
  { states: ['OutOfSync', 'NotIn', 'IfNotPresent', 'podCIDRs', 'eu-west-1a', 'linux/amd64', 'größe', '$HOME/bin'] },
  { secretName: 'db', existingSecret: 'db', imagePullSecrets: ['hub'], secretKeyRef: { name: 'db', key: 'password' } },
  { secret: { secretName: 'db', defaultMode: 420 }, serviceAccountToken: { audience: 'vault', path: 'token' } },
  { args: ['--password-file=/run/db', '--token', '$(TOKEN)', '--password=$(DB)', '--tls-key', '/etc/tls/tls.key'] },
  { args: ['--enable-bootstrap-token-auth=true', '--max-tokens', '4096', '-p', '8080', '-u', '1000:1000'] },
  { args: ['--tls-min-version=1.2', '--feature-gates=CSIMigration=true'] },
  { tolerations: [{ key: 'node.kubernetes.io/not-ready' }], auth: 'basic' },
  { members: ['user:ops@example.com', 'ssh://git@example.com:22/a.git', 'postgres://app_reader@db:5432/shop'] },
  { ports: '127.0.0.1:8080:80:tcp', address: 'fd00:1234:ab:cd:1' },
  { message: 'cannot read secret: secrets "db" not found', state: 'MinimumReplicasUnavailable' },
  { roles: '- rolearn: arn:aws:iam::111122223333:role/AWSReservedSSO_Admin_0123456789abcdef\n  username: admin\n' },
  { openAPIV3Schema: { properties: { password: { type: 'string', description: 'The password of the user.' } } } },
])('leaves %j readable', (spec) => expect(redact(spec)).toEqual(spec));

describe('a patch hashes as the object that it leads to', () => {
  const object = (v) => ({
    metadata: { name: 'a' },
    spec: {
      manifest: { kind: 'Secret', data: { a: base64(v) } },
      header: { name: 'Authorization', value: v },
      args: ['--password', v, 'open'],
    },
  });
  it.each([
    [{ spec: { manifest: { data: { a: base64('b') } }, header: { value: 'b' }, args: ['--password', 'b', 'open'] } }],
    [
      [
        { op: 'replace', path: '/spec/manifest/data/a', value: base64('b') },
        { op: 'replace', path: '/spec/header/value', value: 'b' },
        { op: 'replace', path: '/spec/args', value: ['--password'] },
        { op: 'add', path: '/spec/args/-', value: 'b' },
        { op: 'add', path: '/spec/args/-', value: 'open' },
      ],
    ],
  ])('%j', (patch) => {
    const { request, response } = patched(patch, object('b'));
    const apply = Array.isArray(patch) ? applyJsonPatch : applyMergePatch;
    expect(JSON.stringify(response.spec).match(/redacted:/g)).toHaveLength(3);
    expect(apply(patched({}, object('a')).response, request)).toEqual(response);
  });

  it('and, with no response, hashes what may be secret', () => {
    const bodies = [
      { spec: { manifest: { data: { a: base64(WEAK) } } } },
      [{ op: 'replace', path: '/spec/args/1', value: WEAK }],
    ];
    expect(JSON.stringify(bodies.map((body) => patched(body, null).request))).not.toMatch(/hunter|aHVudGVy/);
  });
});

it('respells in managedFields the entries that it hashes, and no other', () => {
  const fieldsV1 = (v) => ({
    'f:spec': { 'f:flags': { [`v:"--token=${v}"`]: {} }, 'f:users': { [`v:"${WEAK}"`]: {} } },
  });
  const object = {
    metadata: { managedFields: [{ fieldsV1: fieldsV1(WEAK) }] },
    spec: { flags: [`--token=${WEAK}`], users: [WEAK] },
  };
  expect(patched({}, object).managedFields).toEqual([{ fieldsV1: fieldsV1(hashOf(WEAK)) }]);
});

it('takes a credential that no body holds out of a refusal', () => {
  const message = `@@ -1 +1 @@\n   "--password",\n-  "${WEAK}",\n-  "postgres://app:${WEAK}@db"`;
  const { refusal } = patched({}, null, { responseStatus: { code: 422, message } });
  expect(refusal.message).toBe(message.replaceAll(WEAK, '[redacted]'));
});

it("can leave credentials readable, but never a Secret's values", () => {
  const showing = createRedactor({ ...options, credentials: false });
  const open = { password: WEAK, env: [{ name: 'TOKEN', value: RANDOM }] };
  expect(redact(open, showing)).toEqual(open);
  const wrapped = { a: { kind: 'Secret', data: { a: base64(WEAK) } }, b: `kind: Secret\nstringData:\n  a: ${WEAK}\n` };
  expect(JSON.stringify(redact(wrapped, showing))).not.toMatch(/hunter|aHVudGVy/);
});

it('changes nothing the second time, whatever the text', () => {
  const pieces = [
    'password',
    '--token',
    'key',
    '=',
    ': ',
    ' ',
    '\n',
    '"',
    "'",
    '\\',
    '://',
    ':',
    '@',
    '{',
    '}',
    ',',
    ';',
  ];
  const piece = fc.constantFrom(...pieces, 'Bearer ', 'a', '- ', 'value', 'name', '&', '?', '/', WEAK, RANDOM, HEX);
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 14, size: 'max' }), (parts) => {
      const once = redactor.text(parts.join(''));
      expect(redactor.text(once)).toBe(once);
    }),
    { seed: 1, numRuns: 5000 },
  );
});

describe('the conventions of other programs', () => {
  it.each([
    (v) => ({ run: `openssl rsa -passin pass:${v} -in a.pem` }),
    (v) => ({ url: `jdbc:oracle:thin:shop/${v}@db:1521/shop` }),
    (v) => ({ php: `define('DB_PASSWORD', '${v}');` }),
    (v) => ({ command: ['/bin/redis-cli', '-h', 'cache', '-a', v] }),
    (v) => ({ params: [{ name: 'db-password', default: v }] }),
    (v) => ({ secureJsonData: { httpHeaderValue1: v } }),
    (v) => ({ parameters: [{ ParameterKey: 'DBPassword', ParameterValue: v }] }),
  ])('give a password away in %s', (body) => expectHashed(body, WEAK));

  it('hashes the end of a webhook URL', () =>
    expectHashed((v) => ({ url: `https://hooks.slack.com/services/T01/B01/${v}` }), 'sunshine1'));

  it('hashes cookies', () => expectHashed((v) => ({ header: `Cookie: ${v}` }), `session=${WEAK}`));

  it('hashes base64 of a script that holds a password', () =>
    expectHashed((v) => ({ userData: v }), base64('#!/bin/sh\nexport DB_PASSWORD=sunshine172')));

  it.each(
    ['proxy_pass http://shop;', 'fastcgi_pass php:9000;', '{{ .Values.password }}', ['ls', '-a', 'logs']].map((v) => [
      v,
    ]),
  )('leave %s readable', (setting) => expect(redact({ setting })).toEqual({ setting }));
});

// A search that is not linear takes minutes for any of these.
it.each(['[', '{"a":', 'a: &a [*a, *a]\n', 'key=', 'password: ', '- ', 'a:b@', '"'])(
  'reads 400 KB of %j, and still finds the password after it',
  (unit) => {
    const { text } = redact({ text: `${unit.repeat(400_000 / unit.length)}\npassword: ${WEAK}\n` });
    expect(text.slice(-100)).not.toContain(WEAK);
  },
  30_000,
);

it('hashes JSON in a text that is too deep to read, and keeps its write', () => {
  expect(redact({ text: `${'['.repeat(9000)}"${WEAK}"${']'.repeat(9000)}` }).text).toMatch(/^redacted:\w+$/);
});
