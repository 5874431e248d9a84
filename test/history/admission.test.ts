import { expect, test } from 'vitest';
import { admit } from '../../lib/history/admission.ts';
import { fields } from '../../lib/json/path.ts';

test('an operation whose path is no pointer does not take a field from the webhook that set it', () => {
  const adding = (webhook, path) => ({ webhook, patch: [{ op: 'add', path, value: 'on' }] });
  const write = { code: 200, mutations: [adding('first', '/spec/mode'), adding('second', 'spec')] };

  const { author } = admit(write, { path: fields('spec', 'mode'), after: 'on' }, { spec: { mode: 'on' } });

  expect(author).toEqual({ webhook: 'first' });
});
