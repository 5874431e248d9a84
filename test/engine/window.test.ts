import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Window } from '../../lib/engine/window.ts';

const rarely = (value) => fc.oneof({ weight: 5, arbitrary: fc.constant(0) }, { weight: 1, arbitrary: value });
const move = fc.record({
  pause: fc.constantFrom(200, 200, 5000),
  slowBy: fc.oneof(fc.constant(0), fc.nat(900)),
  restoresBy: rarely(fc.integer({ min: 1, max: 5 })),
  recreates: rarely(fc.constant(1)),
  isRefused: rarely(fc.constant(1)),
});

function writesOf(moves) {
  let [version, uid, ms] = [100, 0, 1.7e12];
  return moves.map(({ pause, slowBy, restoresBy, recreates, isRefused }, i) => {
    [version, uid, ms] = [version + 1 - restoresBy, uid + recreates, ms + pause + (restoresBy && 600_000)];
    return {
      auditID: `${i}`,
      receivedAt: new Date(ms - 5).toISOString(),
      time: new Date(ms + slowBy).toISOString(),
      verb: recreates ? 'create' : 'patch',
      code: isRefused ? 409 : 200 + recreates,
      uid: `${uid}`,
      response: isRefused ? undefined : { metadata: { resourceVersion: `${version}` } },
    };
  });
}

const listing = { step: ({ auditID, afterRestore }) => (afterRestore ? `${auditID} after a restore` : auditID) };

it('orders what a cut leaves as a later pass does, which has only the boundary', () => {
  const holds = (moves, cuts) => {
    const whole = new Window(listing).add(writesOf(moves));
    for (const cut of [...cuts, Infinity]) {
      const count = Math.min(cut, whole.open.length);
      const again = new Window(listing, whole.cutoff).add(whole.open);
      expect([...whole.close(count).steps]).toEqual([...again.close(count).steps]);
    }
  };
  const cuts = fc.array(fc.integer({ min: 1, max: 3 }), { minLength: 1, maxLength: 3 });
  fc.assert(fc.property(fc.array(move, { minLength: 3, maxLength: 10 }), cuts, holds), { seed: 1, numRuns: 3000 });
});
