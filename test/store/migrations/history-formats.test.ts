import { expect, it } from 'vitest';
import { EMPTY_HISTORY, windowOf } from '../../../lib/engine/stored-history.ts';
import { deltaOf } from '../../../lib/json/delta.ts';
import { inCurrentFormat, migratedAsRead } from '../../../lib/store/migrations/history-formats.ts';

it('reads managedFields that an earlier release told as differences between texts', () => {
  const entriesAt = (time) => [{ manager: 'operator', operation: 'Update', time, fieldsV1: { 'f:spec': {} } }];
  const [first, second] = ['2026-03-02T09:00:04Z', '2026-03-02T09:00:05Z'].map(entriesAt);
  const [was, is] = [first, second].map((entries) => JSON.stringify(entries));
  const window = [deltaOf(undefined, was), undefined, deltaOf(was, is), null].map((managedFields) => ({
    managedFields,
  }));
  expect(window[2].managedFields[0]).toBe('s');
  const history = inCurrentFormat({ ...EMPTY_HISTORY, format: 2, window });
  expect(windowOf(history).map(({ managedFields }) => managedFields)).toEqual([first, undefined, second, second]);
});

it('refuses a format that it does not know, and only when that history is used', () => {
  const record = migratedAsRead({ revision: 1, history: { ...EMPTY_HISTORY, format: 4 } });
  expect(record.revision).toBe(1);
  expect(() => record.history).toThrow('needs a newer patchwatch');
});
