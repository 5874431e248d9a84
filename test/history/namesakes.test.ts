import { expect, it } from 'vitest';
import { auditObject, ObjectAudit } from '../../lib/engine/audit-object.ts';
import { blame } from '../../lib/engine/blame.ts';
import { historyOfWrites } from '../../lib/engine/object-history.ts';
import { DEFAULT_SETTINGS } from '../../lib/engine/schemas.ts';
import { recordLog } from '../../lib/service/record-log.ts';
import { hosted } from '../service/hosted.ts';
import { findingsIn, recordingOf } from '../stories/recordings.ts';
import { asOnEksWithNotes } from '../stories/variants.ts';
import { controller, finalizers, helm, labels, Story, writesOf } from '../story.ts';

const [dns, balancer] = [controller('dns'), controller('balancer')];
const claimed = () => new Story('Bucket').create(helm(), {}).merge(dns, finalizers('dns.io/x'));
const busy = (story) => story.times(6, (next, i) => next.merge(dns, labels({ n: `${i}` })));
const lost = () => busy(claimed().merge(balancer, finalizers('lb.io/x')));

/** The same events from another cluster, whose revisions are so much higher and whose writes come so much later. */
function elsewhere({ events }, revisions, ms) {
  const moved = (key, value) => {
    if (key === 'uid' || key === 'auditID') return `other-${value}`;
    if (key === 'resourceVersion') return `${Number(value) + revisions}`;
    return /^(stage|requestReceived)Timestamp$/.test(key) ? new Date(Date.parse(value) + ms).toISOString() : value;
  };
  return writesOf(JSON.parse(JSON.stringify(events), moved));
}

const alertsIn = ({ findings }) => findings.filter(({ severity }) => severity !== 'low');

it.each([
  [0, 0],
  [-900, 500],
  [5000, -500],
  [5000, 3000],
  [-900, 30_000],
])('keeps two clusters’ objects apart, %i revisions and %i ms from one another', (revisions, ms) => {
  const report = auditObject([...lost().writes, ...elsewhere(lost(), revisions, ms)], DEFAULT_SETTINGS);
  const each = { rule: 'finalizer-overwritten', count: 1, stands: true };
  expect(alertsIn(report)).toMatchObject([each, each]);
  expect(new Set(report.findings.map(({ id }) => id)).size).toBe(report.findings.length);
  expect(report.findings.filter(({ harm }) => harm)).toEqual([]);
  expect(report.coverage.gaps).toBe(0);
});

it('does so in chunks, and on the way into a store', async () => {
  const writes = [...busy(claimed()).writes, ...elsewhere(lost(), -900, 500)].sort((a, b) =>
    a.time.localeCompare(b.time),
  );
  const whole = auditObject(writes, DEFAULT_SETTINGS);
  expect(alertsIn(whole)).toHaveLength(1);
  const chunked = new ObjectAudit(DEFAULT_SETTINGS);
  for (let at = 0; at < writes.length; at += 5) chunked.add(writes.slice(at, at + 5));
  expect(chunked.finish().findings).toEqual(whole.findings);

  const service = hosted('SQLite');
  await recordLog(service, { parts: [writes], isLong: false });
  expect(alertsIn({ findings: await service.findings() }).map(({ id }) => id)).toEqual([alertsIn(whole)[0].id]);
});

it('takes an object that is created anew for the same one, even if its deletion is answered late', () => {
  const { writes } = new Story('Bucket')
    .create(helm(), {})
    .merge(dns, labels({ a: '1' }))
    .delete(helm())
    .create(helm(), {});
  const slow = writes.with(2, { ...writes[2], time: writes[3].time.replace('000Z', '500Z') });
  expect(new ObjectAudit(DEFAULT_SETTINGS).addNamesakes(slow)).toHaveLength(4);
});

it('gives each cluster’s fight its own ids for the findings that it replaces', () => {
  const fight = () =>
    claimed().times(4, (story) => story.merge(balancer, finalizers('lb.io/x')).merge(dns, finalizers('dns.io/x')));
  const { findings } = auditObject([...fight().writes, ...elsewhere(fight(), -900, 500)], DEFAULT_SETTINGS);
  const [first, second] = findings.flatMap(({ supersedes }) => (supersedes ? [supersedes.map(({ id }) => id)] : []));
  expect(second.length).toBeGreaterThan(0);
  expect(second.filter((id) => first.includes(id))).toEqual([]);
});

it('tells them apart in a history and in blame, as a scan does', () => {
  const writes = [...lost().writes, ...elsewhere(lost(), -900, 500)];
  const byId = (findings) => findings.toSorted((a, b) => a.id.localeCompare(b.id));
  const history = historyOfWrites(writes[0], writes, DEFAULT_SETTINGS);
  expect(byId(history.findings)).toEqual(byId(auditObject(writes, DEFAULT_SETTINGS).findings));
  expect(history.writes).toHaveLength(writes.length);
  expect(blame(writes, DEFAULT_SETTINGS)).toEqual(blame(lost().writes, DEFAULT_SETTINGS));
});

it('takes an object that only notes show to be created anew for the successor of the deleted one', async () => {
  const events = recordingOf('own').events.filter(
    ({ objectRef }) => objectRef?.namespace === 'a-script-deletes-to-update',
  );
  expect(await findingsIn(events.map(asOnEksWithNotes))).toMatchObject([{ rule: 'lost-on-recreate' }]);
});
