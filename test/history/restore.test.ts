import { describe, expect, it } from 'vitest';
import { auditObject } from '../../lib/engine/audit-object.ts';
import { DEFAULT_SETTINGS } from '../../lib/engine/schemas.ts';
import { hosted } from '../service/hosted.ts';
import { DRAIN, finalizerEvent, HOLD } from '../service/service.ts';
import { writesOf } from '../story.ts';

/** A write at this second that leaves this resourceVersion and these finalizers. */
function write(second, version, actor, finalizers, { lock = undefined, managedFields = undefined, ...rest } = {}) {
  const event = finalizerEvent(second, actor, finalizers, rest);
  Object.assign(event.responseObject.metadata, { resourceVersion: `${version}`, managedFields });
  if (lock) event.requestObject.metadata.resourceVersion = `${lock}`;
  return event;
}

const create = write(0, 100, 'deployer');
const stamp = [{ manager: 'other', operation: 'Update', time: '2026-01-01T00:20:01Z', fieldsV1: {} }];
const [DNS, HOUR] = ['dns.test/record', 3600];

/** The events, and the accused and the number of gaps. */
const CASES = {
  'what a restore has undone is held against nobody': [
    [create, write(10, 5000, 'backup', [HOLD]), write(HOUR, 200, 'router', [DRAIN])],
    [[], 1],
  ],
  'a loss after a restore is found': [
    [
      ...[create, write(10, 150, 'backup', [HOLD]), write(20, 5000, 'dns', [HOLD, DNS])],
      ...[write(HOUR, 200, 'dns', [HOLD, DNS]), write(HOUR + 1, 201, 'router', [DNS, DRAIN])],
    ],
    [['router'], 1],
  ],
  'and so is one after a first write that was answered late': [
    [
      ...[create, write(10, 5000, 'dns', [DNS])],
      ...[write(HOUR + 1, 200, 'dns', []), write(HOUR, 201, 'backup', [HOLD]), write(HOUR + 2, 202, 'router', [DRAIN])],
    ],
    [['router'], 1],
  ],
  'a lock shows even a quick restore': [
    [create, write(10, 5000, 'backup', [HOLD], { lock: 100 }), write(20, 200, 'router', [DRAIN])],
    [[], 1],
  ],
  'a restore brings back a deleted object': [
    [
      ...[create, write(10, 5000, 'deployer', [], { verb: 'delete' })],
      ...[
        write(HOUR, 200, 'backup', []),
        write(HOUR + 1, 201, 'backup', [HOLD]),
        write(HOUR + 2, 202, 'router', [DRAIN]),
      ],
    ],
    [['router'], 1],
  ],
  'a clock that is seconds ahead is no restore': [
    [create, write(2, 102, 'router', [DRAIN]), write(30, 101, 'backup', [HOLD])],
    [['router'], 0],
  ],
  'nor is one far ahead, if a version bears its stamp': [
    [create, write(2, 102, 'router', [DRAIN], { managedFields: stamp }), write(1201, 101, 'backup', [HOLD])],
    [undefined, 0],
  ],
  'or is locked to its write': [
    [create, write(2, 102, 'router', [HOLD, DRAIN], { lock: 101 }), write(1201, 101, 'backup', [HOLD])],
    [[], 0],
  ],
};

describe.each(Object.entries(CASES))('%s', (_, [events, [accused, gaps]]) => {
  const writes = writesOf(events);
  const scanned = auditObject(writes, DEFAULT_SETTINGS);

  it('in a scan', () => {
    expect(scanned.coverage.gaps).toBe(gaps);
    if (accused) expect(scanned.findings.map(({ actor }) => actor.manager)).toEqual(accused);
  });

  it.each([1, 2, 32])('in a store with a window of %i', async (size) => {
    const service = hosted('SQLite', { history: { minWrites: size, maxWrites: size } });
    for (const one of writes) await service.send([one]);
    expect(await service.findings()).toEqual(scanned.findings);
    expect(await service.coverage()).toMatchObject({ gaps, tooLate: 0 });
  });
});
