// Factories for what a store holds.
import { finding as anyFinding } from '../report/finding.ts';

export const FAR_FUTURE = '2999-01-01T00:00:00.000Z';

/** A finding's time, that many seconds into 2026. */
export const at = (seconds) => new Date(Date.UTC(2026, 0, 1) + seconds * 1000).toISOString().replace('Z', '000Z');

/** On an object of its own, named as its id, unless told otherwise. */
export const finding = (id, overrides = {}) =>
  anyFinding({
    id,
    bug: 'bug-a',
    cluster: 'prod',
    firstSeen: at(0),
    lastSeen: overrides.firstSeen ?? at(0),
    ...overrides,
    object: { group: '', resource: 'services', namespace: 'shop', name: id, ...overrides.object },
  });

export function record(shown, overrides = {}) {
  return {
    revision: 1,
    position: `${shown.firstSeen} ${shown.id}`,
    finding: shown,
    status: 'open',
    updatedAt: '2026-01-01T00:00:00.000Z',
    expiresAt: FAR_FUTURE,
    ...overrides,
  };
}

export function timelineEntry(seconds, overrides = {}) {
  return {
    key: `${at(seconds)} entry`,
    auditID: `audit-${seconds}`,
    time: at(seconds),
    actor: { user: 'someone', manager: 'kubectl' },
    type: 'update',
    code: 200,
    outcome: 'changed',
    changes: [],
    changeCount: 0,
    lossCount: 0,
    ...overrides,
  };
}

export const activity = (overrides = {}) => ({
  cluster: 'prod',
  day: '2026-01-01',
  expiresAt: FAR_FUTURE,
  ...overrides,
});

export function update(name, revision, overrides = {}) {
  return {
    key: `prod\n\nservices\nshop\n${name}`,
    cluster: 'prod',
    object: { group: '', resource: 'services', namespace: 'shop', name },
    revision,
    history: { window: [], format: 3, name, revision },
    findings: [],
    timeline: [],
    retracted: [],
    timelineExpiresAt: FAR_FUTURE,
    activity: activity(),
    ...overrides,
  };
}
