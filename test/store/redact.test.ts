// The places in which a stored record can quote a value. test/released/credentials has whole stores.

import { describe, expect, it } from 'vitest';
import { advance } from '../../lib/engine/advance.ts';
import { DEFAULT_SETTINGS } from '../../lib/engine/schemas.ts';
import { readDocument } from '../../lib/input/read.ts';
import { entry, fields, formatPath, member } from '../../lib/json/path.ts';
import { createRedactor } from '../../lib/redact/redactor.ts';
import { configSchema } from '../../lib/service/config/config.ts';
import { upgrading } from '../../lib/store/migrations/upgrade.ts';
import { parsePath } from '../../lib/store/redact/object-redactor.ts';
import { redacting } from '../../lib/store/redact/rewrite.ts';
import { eventList, finalizerEvent } from '../service/service.ts';
import { helm, kubectl, Story } from '../story.ts';
import { finding, timelineEntry } from './records.ts';

const SECRET = 'tiger-lily';
const OBJECT = { group: '', resource: 'services', namespace: 'shop', name: 'web' };
const redactorOf = (...paths) => createRedactor({ key: 'k', configMaps: true, paths: paths.map((path) => ({ path })) });
const upgrade = upgrading(redactorOf(), configSchema.parse({}));

it.each([
  [[...fields('spec', 'containers'), entry({ name: 'app' }), ...fields('image')], 'x'],
  [fields('metadata', 'annotations', 'example.com/a'), 'x'],
  [[...fields('spec', 'ports'), entry({ name: 'a,b', protocol: 'TCP' })], {}],
  [[...fields('spec', 'flags'), member('key=[a].b')], 'key=[a].b'],
])('reads the formatted path %j', (path, value) => {
  expect(parsePath(formatPath(path), value)).toEqual(path);
});

describe('a value that was cut short', () => {
  const upgraded = (before) =>
    upgrade.timelineEntry({ ...timelineEntry('1'), changes: [{ path: 'spec.text', before }] }, OBJECT).changes[0]
      .before;

  it.each([
    [`psql postgres://app:${SECRET}…`, 'psql …'],
    [`-----BEGIN PRIVATE KEY-----\n${SECRET}\nab…`, '…'],
    [`apiVersion: v1\ndata:\n  a: ${SECRET}\nki…`, 'apiVersion: v1\n…'],
    [`{"a":"b","url":"https://me:${SECRET}…`, '{"a":"b","url":"…'],
    ['metadata:\n  name: web\n  lab…', 'metadata:\n  name: web\n  …'],
    ['not cut… at all', 'not cut… at all'],
  ])('%j ends before what cannot be judged', (text, rest) => {
    expect([upgraded(text), upgraded(rest)]).toEqual([rest, rest]);
  });
});

describe('a finding', () => {
  const command = (value) =>
    `kubectl patch services/web --type=json -p '${JSON.stringify([{ op: 'add', path: '/spec/a', value }])}'`;
  const withFix = (fix) => finding('a', { fix: { advice: '', ...fix } });

  it('loses in the upgrade a restore command that would not hand its field back', () => {
    expect(upgrade.finding(withFix({ restore: command('blue') })).fix.restore).toBeUndefined();
  });

  it('keeps a restore command under `redact`, unless that holds a credential', () => {
    const redact = redacting(createRedactor({ key: 'test', configMaps: true, paths: [] }), DEFAULT_SETTINGS);
    expect(redact.finding(withFix({ restore: command('blue') })).fix.restore).toBe(command('blue'));
    for (const restore of [
      command({ password: SECRET }),
      command({ password: SECRET, a: 'X' }).replace('X', '\\U0001f600'),
    ]) {
      expect(redact.finding(withFix({ restore })).fix).toMatchObject({
        restore: undefined,
        restoreNote: expect.stringContaining('scan --show-values'),
      });
    }
  });

  it('keeps a setting under `redact`, unless a value that it may repeat is hashed', () => {
    const redact = redacting(createRedactor({ key: 'test', configMaps: true, paths: [] }), DEFAULT_SETTINGS);
    const settingAfter = (path, after) =>
      redact.finding({ ...withFix({ setting: `a: ${after}` }), changes: [{ path, after }] }).fix.setting;
    expect(settingAfter('spec.colour', 'blue')).toBe('a: blue');
    expect(settingAfter('spec.password', SECRET)).toBeUndefined();
  });

  it('has a value hashed in each patch that reaches it by index', () => {
    const body = (value) => [{ op: 'replace', path: '/spec/args/1', value }];
    const upgraded = upgrade.finding(
      finding('a', {
        changes: [{ path: 'spec.args', before: ['--password', SECRET] }],
        evidence: { candidates: [], patchType: [], request: body(`${SECRET}-2`) },
        fix: { advice: '', instead: { type: 'json-patch', body: body(SECRET) } },
      }),
    );
    expect(JSON.stringify(upgraded)).not.toContain(SECRET);
    expect(upgraded.fix.instead.body).toEqual(body(upgraded.changes[0].before[1]));
  });
});

it("hashes what a receiver answered in alerting's state", () => {
  const state = (message) => ({ key: 'k', revision: 1, value: { waiting: [], failure: { attempts: 1, message } } });
  expect(upgrade.alertState(state('answered 400 bad Bearer w0hUKy7hIKkgQGbguALyKb'))).toEqual(
    state(expect.stringMatching(/^answered 400 bad Bearer redacted:\w+$/)),
  );
});

describe.each([
  ['window', {}],
  ['checkpoint', { minWrites: 1, minutes: 0, maxWrites: 1 }],
])('a path that is added later, for a history in its %s', (_, history) => {
  const settings = configSchema.parse({ history });

  /** The nth write puts this spec in place, and changes a label. */
  function update(n, controller, spec) {
    const event = finalizerEvent(n, controller, undefined);
    const { metadata } = event.responseObject;
    const object = (version) => ({
      ...event.responseObject,
      metadata: {
        ...metadata,
        labels: { ...(n > 0 && { configurer: '1' }), operator: `${n === 1 ? 0 : n}` },
        resourceVersion: `${100 + version}`,
      },
      spec,
    });
    return { ...event, verb: n === 0 ? 'create' : 'update', requestObject: object(n - 1), responseObject: object(n) };
  }

  /** Audits `stored`, adds the path and redacts, and audits one more write. */
  function play(path, specs, last) {
    const writesOf = (events, redactor) => readDocument(eventList(events), { cluster: 'c', redactor }).writes;
    const actors = ['operator', 'configurer', 'operator', 'operator'];
    const events = specs.map((spec, n) => update(n, actors[n], spec));
    const before = advance(undefined, writesOf(events, redactorOf()), settings);
    const rewrite = redacting(redactorOf(path), settings);
    const redacted = rewrite.history(before.history, OBJECT);
    expect(rewrite.history(redacted, OBJECT)).toBe(redacted);
    const after = advance(redacted, writesOf([update(specs.length, 'operator', last)], redactorOf(path)), settings);
    const stored = JSON.stringify([redacted, before.findings.map(rewrite.finding), after.history, after.findings]);
    expect(JSON.stringify(before.history)).toContain(SECRET);
    expect(stored).not.toContain(SECRET);
    expect(before.findings).toHaveLength(1);
    return { before, after };
  }
  const ids = ({ findings }) => findings.map(({ id }) => id);

  it('hashes the keys of list entries, wherever a path spells them', () => {
    const [none, one] = [[], [{ name: 'web', port: 80, protocol: SECRET }]].map((ports) => ({
      ports: [{ port: 1, protocol: 'TCP' }, ...ports],
    }));
    const { before, after } = play('spec.ports[*].protocol', [none, one, none, none], none);
    expect([ids(after), after.coverage.gaps]).toEqual([ids(before), 0]);
  });

  it('keeps the id of a finding whose own path spells such a key', () => {
    const [mine, theirs] = [8080, 9090].map((targetPort) => ({ ports: [{ port: 80, protocol: SECRET, targetPort }] }));
    const { before, after } = play('spec.ports[*].protocol', [mine, theirs, mine, mine], mine);
    expect(before.findings[0].path).toContain(SECRET);
    expect([ids(after), after.withdrawn]).toEqual([ids(before), []]);
    expect(ids(advance(JSON.parse(after.part.json), [], settings))).toEqual(ids(before));
  });

  it('keeps the finding of a text that already held a hash, and blames nobody for its new hash', () => {
    const [mine, theirs] = ['a', SECRET].map((word) => ({ script: `run ${word} --password=Zr6TgY1uQe8WbN3x` }));
    const { before, after } = play('spec.script', [mine, theirs, mine, mine], mine);
    expect(after.findings.map(({ id, count }) => [id, count])).toEqual([[ids(before)[0], 1]]);
  });
});

it.each(['', '.2'])('compares a Secret across the upgrade, whose hashes were made under the rules "%s"', (rules) => {
  const data = (text) => ({ data: { token: Buffer.from(text).toString('base64') } });
  const { events } = new Story('Secret').create(helm(), data('first')).merge(kubectl('edit'), data('second'));
  const redactor = redactorOf();
  const [created, edited] = readDocument(events, { cluster: 'test', redactor }).writes;
  const { history } = advance(undefined, [{ ...created, redactionKey: redactor.keyName + rules }], DEFAULT_SETTINGS);
  const gapsAfter = (stored) => advance(stored, [edited], DEFAULT_SETTINGS).coverage.gaps;
  const underAnotherKey = upgrading(createRedactor({ key: 'other', configMaps: true, paths: [] }), DEFAULT_SETTINGS);
  expect([upgrade, underAnotherKey].map((one) => gapsAfter(one.history(history, created.object)))).toEqual([0, 1]);
});
