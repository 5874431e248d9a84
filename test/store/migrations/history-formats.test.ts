import { expect, it } from 'vitest';
import { advance } from '../../../lib/engine/advance.ts';
import { settingsSchema } from '../../../lib/engine/schemas.ts';
import { EMPTY_HISTORY, windowOf } from '../../../lib/engine/stored-history.ts';
import { deltaOf } from '../../../lib/json/delta.ts';
import { inCurrentFormat, migratedAsRead } from '../../../lib/store/migrations/history-formats.ts';
import { controller, finalizers, helm, labels, Story } from '../../story.ts';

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

it('keeps the restore command of a finding whose handbacks 0.2.0 listed in its account', () => {
  const folding = settingsSchema.parse({ history: { minWrites: 1, minutes: 0, maxWrites: 1 } });
  const { writes } = new Story('Bucket')
    .create(helm(), {})
    .merge(controller('dns'), finalizers('dns.io/x'))
    .merge(controller('balancer'), finalizers('lb.io/x'))
    .merge(controller('tagger'), labels({ a: 'b' }));
  const { part, findings } = advance(undefined, writes, folding);
  const { checkpoint, ...stored } = JSON.parse(part.json);
  const released = checkpoint.findings.map(({ losses, account, ...tally }) => ({
    ...tally,
    losses: losses?.map(({ handback, ...loss }) => loss),
    account: { ...account, handbacks: losses?.map(({ path, handback }) => ({ path, ...handback })) },
  }));
  const marks = checkpoint.marks.map((mark) => ({ ...mark, previous: mark.previous?.[1] }));
  const history = inCurrentFormat({ ...stored, format: 2, checkpoint: { ...checkpoint, marks, findings: released } });
  const restoreIn = (some) => some.find(({ severity }) => severity === 'high').fix.restore;
  expect(restoreIn(findings)).toContain('--field-manager');
  expect(restoreIn(advance(history, [], folding).findings)).toBe(restoreIn(findings));
});
