import { expect, test } from 'vitest';
import { liveObjectOf } from '../../lib/engine/live-object.ts';
import { CAUSES } from '../../lib/input/damage.ts';
import { MAX_DEPTH } from '../../lib/input/limits.ts';

const object = { group: '', resource: 'configmaps', namespace: 'shop', name: 'prices' };

function nested(depth) {
  const fieldsV1 = Array.from({ length: depth }).reduce((inner) => ({ 'f:a': inner }), {});
  return { metadata: { managedFields: [{ manager: 'helm', operation: 'Update', fieldsV1 }] } };
}

test('managedFields from a cluster are read up to the limit on depth, and refused past it', () => {
  expect(liveObjectOf(object, nested(MAX_DEPTH - 5)).managers).toMatchObject([{ manager: 'helm' }]);
  expect(() => liveObjectOf(object, nested(MAX_DEPTH + 5))).toThrow(CAUSES.tooDeep);
});
