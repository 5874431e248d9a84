// What a write takes from the one before it saves work, and changes no result.

import { expect, it } from 'vitest';
import { readBatch, readBatches } from '../../lib/index.ts';
import { readDocument } from '../../lib/input/read.ts';
import { createRedactor } from '../../lib/redact/redactor.ts';
import { events } from '../corpus.ts';
import { recordingOf } from '../stories/recordings.ts';
import { event, inChunks, lines, options } from './events.ts';

const PASSWORD = 'correct horse';
const readWith = (log, settings) =>
  readDocument(log, {
    cluster: 'test',
    redactor: createRedactor({ key: 'k', configMaps: true, paths: [], ...settings }),
  });
const updatesTo = (...specs) =>
  specs.map((spec) => {
    const body = JSON.stringify({ kind: 'Bucket', metadata: { name: 'a' }, spec });
    return event({ verb: 'update', requestObject: JSON.parse(body), responseObject: JSON.parse(body) });
  });

it.each([
  ['the sample', events],
  ['the stories', recordingOf('own').events],
])('gives each write of %s what it gets alone', (_, log) => {
  const alone = structuredClone(log).flatMap((one) => readWith(one).writes);
  expect(alone.filter(({ redactionKey }) => redactionKey).length).toBeGreaterThan(50);
  expect(readWith(log).writes).toEqual(alone);
});

it('hashes a part that stays the same once', () => {
  const login = { password: PASSWORD };
  const [first, second, third] = readWith(updatesTo({ login, size: 1 }, { login, size: 2 }, { login, size: 3 })).writes;
  expect(first.response.spec.login.password).toMatch(/^redacted:/);
  expect(third.response.spec.login).toBe(second.response.spec.login);
  expect(third.request.spec.login).toBe(third.response.spec.login);
});

it('hashes the same part anew when its neighbour makes it a secret', () => {
  const data = { note: 'plain words' };
  const log = updatesTo(...['Memo', 'Memo', 'Secret'].map((kind) => ({ template: { kind, data } })));
  const notes = readWith(log).writes.map(({ response }) => response.spec.template.data.note);
  expect(notes).toEqual([data.note, data.note, expect.stringMatching(/^redacted:/)]);
});

it('hashes the same part anew under other settings', () => {
  const log = updatesTo({ login: { password: PASSWORD } }, { login: { password: PASSWORD } });
  const passwordIn = (settings) => readWith(log, settings).writes[1].response.spec.login.password;
  expect(passwordIn({ credentials: false })).toBe(PASSWORD);
  expect(new Set([PASSWORD, passwordIn({}), passwordIn({ key: 'another' })]).size).toBe(3);
});

it('refuses a body that has grown too deep below a part that it shares', () => {
  const nested = (levels) => JSON.parse(`${'{"a":'.repeat(levels)}1${'}'.repeat(levels)}`);
  const { writes, damaged } = readDocument(updatesTo(nested(200), nested(300), nested(250)), {
    cluster: 'test',
    redactor: { write: (write) => write },
  });
  expect(writes).toHaveLength(2);
  expect(damaged).toMatchObject([{ cause: expect.stringContaining('nested deeper') }]);
});

it.each([
  ['readBatch', (log) => readBatch(Buffer.from(log), options)],
  ['readBatches', async (log) => (await readBatches(inChunks(log, 1e6), options).next()).value],
])('lets a user of the library’s %s change one write, and hashes what was put there', async (_, read) => {
  const { writes } = await read(lines(updatesTo(...Array(4).fill({ login: { user: 'ann' } }))));
  writes[1].response.spec.login.password = PASSWORD;
  expect(JSON.stringify(writes).split(PASSWORD)).toHaveLength(2);
  expect(options.redactor.write(writes[1]).response.spec.login.password).toMatch(/^redacted:/);
});
