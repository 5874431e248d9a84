// A credential as the key of a map.
import { describe, expect, it } from 'vitest';
import { advance } from '../../lib/engine/advance.ts';
import { readDocument } from '../../lib/input/read.ts';
import { applyJsonPatch } from '../../lib/patch/json-patch.ts';
import { createRedactor } from '../../lib/redact/redactor.ts';
import { configSchema } from '../../lib/service/config/config.ts';
import { redacting } from '../../lib/store/redact/rewrite.ts';
import { writeOf } from '../input/events.ts';
import { eventList } from '../service/service.ts';
import { controller, Story } from '../story.ts';

const options = { key: 'story', configMaps: false, paths: [] };
const redactor = createRedactor(options);
const TOKEN = ['ghp', 'k3QzV8mWx1RbT7nYp4LdJ9sEu2GhA6cF0iOq'].join('_');
const objectRef = { apiGroup: 'example.com', resource: 'widgets', namespace: 'shop', name: 'a' };
const patched = (fields) => writeOf({ verb: 'patch', objectRef, ...fields }, { redactor });
const hashOf = (password) => patched({ requestObject: { password } }).request.password;

describe.each([
  [TOKEN, TOKEN],
  [`ci.${TOKEN}`, TOKEN],
  ['https://bot:hunter2@git.example.com/shop', 'hunter2'],
  ['https://example.com/hook?token=hunter2', 'hunter2'],
])('the key %s', (key, secret) => {
  const hashed = key.replace(secret, hashOf(secret));
  const pointer = `/spec/grants/${key.replaceAll('/', '~1')}`;
  const objectWith = (name) => ({ metadata: { name: 'a' }, spec: { grants: { [name]: { role: 'admin' } } } });
  const managedFields = (name) => [{ manager: 'm', fieldsV1: { 'f:spec': { 'f:grants': { [`f:${name}`]: {} } } } }];

  it('is hashed alike in bodies, pointers and managedFields', () => {
    const write = patched({
      requestObject: [
        { op: 'add', path: pointer, value: { role: 'reader' } },
        { op: 'replace', path: `${pointer}/role`, value: 'admin' },
        { op: 'copy', from: pointer, path: pointer },
      ],
      responseObject: { ...objectWith(key), metadata: { name: 'a', managedFields: managedFields(key) } },
    });
    expect(write.response).toEqual(objectWith(hashed));
    expect(applyJsonPatch({ metadata: { name: 'a' }, spec: { grants: {} } }, write.request)).toEqual(write.response);
    expect(write.managedFields).toEqual(managedFields(hashed));
    expect(redactor.write(write)).toEqual(write);
  });

  it.each([
    ['managedFields alone', { responseObject: { metadata: { name: 'a', managedFields: managedFields(key) } } }],
    ['a directive', { requestObject: { spec: { $retainKeys: [key], [`$setElementOrder/${key}`]: [] } } }],
    ['a copy of the manifest', { requestObject: { annotations: { applied: JSON.stringify(objectWith(key)) } } }],
    ['a patch that an object holds', { requestObject: { patch: [{ op: 'remove', path: pointer }] } }],
    [
      'a refusal',
      {
        responseStatus: {
          code: 409,
          message: `conflict with "m": .spec.grants.${key}`,
          details: { causes: [{ field: `.spec.grants.${key}` }] },
        },
      },
    ],
  ])('is hashed in %s', (_, fields) => {
    expect(JSON.stringify(patched(fields))).not.toContain(secret);
  });

  const story = new Story('Bucket')
    .create(controller('operator'), { spec: { grants: {}, size: 1 } })
    .merge(controller('granter'), { spec: { grants: { [key]: 'admin' } } })
    .replace(controller('operator'), { spec: { grants: {}, size: 2 } });

  it('gives a finding that has the hash in its path, and no command that would write it', () => {
    const findings = story.findings();
    expect(findings).toMatchObject([{ changes: [{ path: `spec.grants[${hashed}]` }] }]);
    expect(findings[0].fix.restore).toBeUndefined();
    expect(JSON.stringify(findings)).not.toContain(secret);
  });

  it.each([{}, { minWrites: 1, minutes: 0, maxWrites: 1 }])('is hashed where it was stored (%j)', (history) => {
    const settings = configSchema.parse({ history });
    const blind = createRedactor({ ...options, credentials: false });
    const { writes } = readDocument(eventList(story.events), { cluster: 'test', redactor: blind });
    const stored = advance(undefined, writes, settings);
    const rewrite = redacting(redactor, settings);
    expect(JSON.stringify(stored.findings)).toContain(secret);
    const findings = stored.findings.map(rewrite.finding);
    const timeline = stored.timeline.map((entry) => rewrite.timelineEntry(entry, story.ref));
    expect(JSON.stringify([findings, timeline, rewrite.history(stored.history, story.ref)])).not.toContain(secret);
    expect(findings[0].changes[0].path).toBe(`spec.grants[${hashed}]`);
  });
});

it.each([
  'npm_config_http2_enabled_for_all',
  'hf_model_llama3_8b_instruct',
  'https://example.com:8443/a@b',
  'password',
])('leaves the key %s', (key) => {
  expect(Object.keys(patched({ requestObject: { [key]: 1 } }).request)).toEqual([key]);
});
