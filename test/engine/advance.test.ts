import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Advance, advance, MOST_WINDOW_BYTES } from '../../lib/engine/advance.ts';
import { auditObject } from '../../lib/engine/audit-object.ts';
import { CoverageTally } from '../../lib/engine/coverage.ts';
import { MOST_REOPENED_BYTES } from '../../lib/engine/reopen.ts';
import { DEFAULT_SETTINGS, settingsSchema } from '../../lib/engine/schemas.ts';
import { windowOf, withAdditions } from '../../lib/engine/stored-history.ts';
import { readEvent } from '../../lib/input/event.ts';
import { rollingList } from '../bench/shapes-logs.ts';
import { controller, finalizers, helm, labels, Story } from '../story.ts';
import { CAREFUL, CARELESS, disordered, storiesOf } from './world.ts';

const seeded = { seed: 20260303, numRuns: 60 };
const anyStory = storiesOf({ ...CAREFUL, ...CARELESS });
const narrow = settingsSchema.parse({ history: { minWrites: 2, minutes: 0, maxWrites: 4 } });
const asStored = (value) => JSON.parse(JSON.stringify(value));
const byKey = (counts) => counts.toSorted((a, b) => `${a.user} ${a.type}`.localeCompare(`${b.user} ${b.type}`));

/** Does what a store does with each result. */
function feed(batches, settings = DEFAULT_SETTINGS, reread = asStored) {
  const [findings, timeline, tally] = [new Map(), new Map(), new CoverageTally()];
  let last: Advance | undefined;
  for (const batch of batches) {
    last = advance(last && reread(last.history), batch, settings, { bookmark: last?.bookmark });
    for (const finding of last.findings) if (last.touched.includes(finding.id)) findings.set(finding.id, finding);
    for (const id of last.withdrawn) findings.delete(id);
    for (const entry of last.timeline) timeline.set(entry.key, entry);
    tally.add(last.coverage);
  }
  return { ...last, stored: [...findings.values()], timeline, coverage: tally.total() };
}

function expectSameAsScan(fed, writes) {
  const { findings, coverage } = auditObject(writes, DEFAULT_SETTINGS);
  const byId = (list) => asStored(list).sort((a, b) => a.id.localeCompare(b.id));
  expect(byId(fed.stored)).toEqual(byId(findings));
  expect({ ...fed.coverage, counts: byKey(fed.coverage.counts) }).toEqual({
    ...coverage,
    counts: byKey(coverage.counts),
  });
  expect(fed.timeline.size).toBe(writes.length);
}

describe('a stored history', () => {
  it('gives what a scan gives, through any number of checkpoints', () => {
    fc.assert(
      fc.property(anyStory, ({ writes }) =>
        expectSameAsScan(
          feed(
            writes.map((write) => [write]),
            narrow,
          ),
          writes,
        ),
      ),
      seeded,
    );
  });

  it('gives what a scan gives, in whatever order its window fills', () => {
    const wide = settingsSchema.parse({ history: { minWrites: 200 } });
    const cases = anyStory.chain(({ writes }) => fc.tuple(fc.constant(writes), disordered(writes)));
    fc.assert(
      fc.property(cases, ([writes, shuffled]) =>
        expectSameAsScan(
          feed(
            shuffled.map((write) => [write]),
            wide,
          ),
          writes,
        ),
      ),
      { ...seeded, numRuns: 25 },
    );
  });

  it('gives the same whether a host reads it back or holds on to it', () => {
    const inTurn = (writes) => fc.oneof(fc.constant(writes), disordered(writes));
    const cases = fc.tuple(
      anyStory.chain(({ writes }) => inTurn(writes)),
      // Windows that are never cut for age, which a held history puts off.
      fc.constantFrom(
        settingsSchema.parse({ history: { minWrites: 2, minutes: 1e6, maxWrites: 4 } }),
        settingsSchema.parse({ history: { minutes: 1e6 } }),
      ),
    );
    const outcome = ({ stored, timeline, coverage, history }) =>
      asStored([stored, [...timeline], byKey(coverage.counts), coverage.gaps, history.reported]);
    fc.assert(
      fc.property(cases, ([writes, settings]) => {
        const batches = writes.map((write) => [write]);
        expect(outcome(feed(batches, settings, (history) => history))).toEqual(outcome(feed(batches, settings)));
      }),
      { ...seeded, numRuns: 25 },
    );
  });

  it('gives what a scan gives while it is held, and stays within its bound', () => {
    const bounded = (history) => {
      expect(history.window.length).toBeLessThanOrEqual(narrow.history.maxWrites);
      return history;
    };
    fc.assert(
      fc.property(anyStory, ({ writes }) =>
        expectSameAsScan(
          feed(
            writes.map((write) => [write]),
            narrow,
            bounded,
          ),
          writes,
        ),
      ),
      seeded,
    );
  });

  it('is what its parts add up to', () => {
    const cases = anyStory.chain(({ writes }) => fc.oneof(fc.constant(writes), disordered(writes)));
    fc.assert(
      fc.property(cases, fc.constantFrom(narrow, DEFAULT_SETTINGS), (writes, settings) => {
        let [held, parts] = [undefined, []];
        for (const write of writes) {
          const { history, bookmark, part, changed } = advance(held?.history, [write], settings, held);
          if (!changed) continue;
          [held, parts] = [{ history, bookmark }, [...(part.isWhole ? [] : parts), JSON.parse(part.json)]];
          expect(withAdditions(parts[0], parts.slice(1))).toEqual(asStored(history));
        }
      }),
      { ...seeded, numRuns: 25 },
    );
  });

  it('asks a store for no more than the new write, while it is held', () => {
    const { writes } = claimed().times(3, (story, i) => story.merge(balancer, labels({ n: `${i}` })));
    const held = advance(undefined, writes.slice(0, -1), DEFAULT_SETTINGS);
    const { history, part } = advance(held.history, writes.slice(-1), DEFAULT_SETTINGS, held);
    expect(part.isWhole).toBe(false);
    expect(JSON.parse(part.json).window).toMatchObject([{ auditID: writes.at(-1).auditID }]);
    expect(asStored(windowOf(history))).toEqual(asStored(writes));
  });

  it('is evaluated anew when a later write turns out to have made an earlier version', () => {
    const [create, add, remove, replace] = claimed()
      .lockedMerge(dns, finalizers())
      .merge(balancer, finalizers('lb.io/x')).writes;
    const early = advance(undefined, [create, add, { ...replace, time: remove.time }], DEFAULT_SETTINGS);
    const slow = advance(early.history, [{ ...remove, time: replace.time }], DEFAULT_SETTINGS, early);
    expect(slow).toMatchObject({ withdrawn: [early.findings[0].id], part: { isWhole: true } });
  });

  it('can be advanced again from its bookmark when the first result was not stored', () => {
    fc.assert(
      fc.property(anyStory, ({ writes }) => {
        const half = Math.ceil(writes.length / 2);
        const held = advance(undefined, writes.slice(0, half), DEFAULT_SETTINGS);
        const untouched = structuredClone(held.bookmark.checkpoint.memories);
        const again = () => asStored(advance(held.history, writes.slice(half), DEFAULT_SETTINGS, held));
        expect(again()).toEqual(again());
        expect(held.bookmark.checkpoint.memories).toEqual(untouched);
      }),
      seeded,
    );
  });

  const [dns, balancer] = [controller('dns'), controller('balancer')];
  const claimed = () => new Story('Bucket').create(helm(), {}).lockedMerge(dns, finalizers('dns.io/x'));

  it('withdraws a finding that a late event disproves', () => {
    const [create, add, remove, replace] = claimed()
      .lockedMerge(dns, finalizers())
      .merge(balancer, finalizers('lb.io/x')).writes;
    const early = advance(undefined, [create, add, replace], DEFAULT_SETTINGS);
    expect(early.findings).toMatchObject([{ rule: 'finalizer-overwritten' }]);
    expect(advance(early.history, [remove], DEFAULT_SETTINGS).withdrawn).toEqual([early.findings[0].id]);
  });

  it('knows a finalizer’s author half a year and a thousand writes later, in bounded space', () => {
    const { writes } = claimed()
      .times(1000, (story, i) => story.wait(260).merge(balancer, labels({ [`run-${i}`]: 'x', [`run-${i - 1}`]: null })))
      .merge(balancer, finalizers('lb.io/x'));
    const sizeAfter = (count) =>
      JSON.stringify(advance(undefined, writes.slice(0, count), DEFAULT_SETTINGS).history.window).length;
    expect(sizeAfter(1000)).toBeLessThan(sizeAfter(100) * 1.1);
    const { stored } = feed([writes.slice(0, 500), writes.slice(500, -1), writes.slice(-1)]);
    expect(stored).toMatchObject([{ rule: 'finalizer-overwritten', victims: [{ user: dns.user }] }]);
  });

  it('moves its checkpoint only now and then, even when the writes never pause', () => {
    const small = settingsSchema.parse({ history: { minWrites: 4, maxWrites: 16 } });
    const { writes } = claimed().times(64, (story, i) => story.merge(balancer, labels({ n: `${i}` })));
    const hurried = writes.map((write, i) => [{ ...write, time: `2026-01-01T00:00:00.${100_000 + i}Z` }]);
    const checkpoints = new Set();
    feed(hurried, small, (history) => checkpoints.add(history.closedUntil) && history);
    expect(checkpoints.size).toBe(7);
  });

  it('counts an event from before the window as too late, and a repeat as nothing', () => {
    const { writes } = claimed().times(10, (story, i) => story.merge(balancer, labels({ n: `${i}` })));
    const { history } = advance(undefined, writes, narrow);
    expect(advance(history, [writes[1]], narrow)).toMatchObject({
      changed: false,
      coverage: { tooLate: 1, counts: [] },
    });
    expect(advance(history, writes.slice(-1), narrow)).toMatchObject({
      changed: false,
      touched: [],
      timeline: [],
      coverage: { tooLate: 0 },
    });
  });

  it('cuts the window of an object that is large and wholly rewritten', () => {
    const { writes } = new Story('ConfigMap')
      .create(dns, {})
      .times(12, (story, i) => story.replace(dns, { data: { blob: `${i % 10}`.repeat(1e6) } }));
    const { window } = advance(undefined, writes, DEFAULT_SETTINGS).history;
    expect(window.length).toBeGreaterThan(1);
    expect(JSON.stringify(window).length).toBeLessThan(MOST_WINDOW_BYTES);
  });

  it('keeps 10,000 writes to a rolling list of 1,000 within what a late event may read back', () => {
    const writes = [...rollingList(257, 1000)].map(
      (event) => readEvent(event, 'test', { write: (one) => one }).writes[0],
    );
    const { window, checkpoint } = advance(undefined, writes, DEFAULT_SETTINGS).history;
    const perWrite = JSON.stringify(window).length / window.length + JSON.stringify(checkpoint).length / (256 / 2);
    expect(perWrite * 10_000).toBeLessThan(MOST_REOPENED_BYTES / 2);
  });

  it('says when the object is gone', () => {
    const story = new Story('Bucket').create(helm(), {});
    expect(feed([story.writes]).live).toBe(true);
    expect(feed([story.delete(helm()).writes]).live).toBe(false);
  });
});
