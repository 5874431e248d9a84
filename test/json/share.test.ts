import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isShared, once, share } from '../../lib/json/share.ts';

// So few keys and values that two trees have much in common.
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom('0', '"a"', 'null', '{}', '[]'),
    fc.array(tie('tree'), { maxLength: 3 }).map((items) => `[${items}]`),
    fc
      .array(fc.tuple(fc.constantFrom('a', 'b', 'constructor', '__proto__'), tie('tree')), { maxLength: 3 })
      .map((members) => `{${members.map(([key, value]) => `"${key}":${value}`)}}`),
  ),
}));
const sorted = (value) =>
  Array.isArray(value) || typeof value !== 'object' || !value
    ? (value?.map?.(sorted) ?? value)
    : {
        members: Object.keys(value)
          .sort()
          .map((key) => [key, sorted(value[key])]),
      };

it('gives the later value, and changes neither', () => {
  const holds = (one, other) => {
    const [earlier, later] = [one, other].map((text) => JSON.parse(text));
    expect(sorted(share(earlier, later, () => {}))).toEqual(sorted(JSON.parse(other)));
    expect([earlier, later].map(sorted)).toEqual([one, other].map((text) => sorted(JSON.parse(text))));
    expect(share(earlier, JSON.parse(one), () => expect.unreachable())).toBe(earlier);
  };
  fc.assert(fc.property(tree, tree, holds), { seed: 1, numRuns: 3000 });
});

it('takes what is equal from the earlier value, and tells of the rest', () => {
  const earlier = { spec: { ports: [{ port: 80 }], size: 1 } };
  const news = [];
  const later = share(earlier, { spec: { ports: [{ port: 80 }, { port: 443 }], size: 1 } }, (...one) => news.push(one));
  expect(later.spec.ports[0]).toBe(earlier.spec.ports[0]);
  expect(news).toEqual([[{ port: 443 }, 3]]);
  expect([later, ...later.spec.ports].map(isShared)).toEqual([false, true, false]);
});

it('answers each question about a shared part once', () => {
  const part = share({ a: 1 }, { a: 1 }, () => {});
  let asked = 0;
  expect(['one', 'two', 'one'].map((question) => once(part, question, () => ++asked))).toEqual([1, 2, 1]);
});
