// The stories as a cluster logs them that hides bodies, and has infra/record-policy.yaml in force.

import { beforeAll, describe, expect, it } from 'vitest';
import { Versions } from '../../lib/hosts/watcher/versions.ts';
import { createRedactor, DEFAULT_SETTINGS, type Finding, readBatch, scan } from '../../lib/index.ts';
import { asSent } from '../../lib/model/sent-write.ts';
import { describeUnchecked } from '../../lib/report/describe-summary.ts';
import { reproduce } from '../../lib/reproduce/reproduce.ts';
import { coverageReport } from '../../lib/service/api/overview.ts';
import { configSchema } from '../../lib/service/config/config.ts';
import { intake } from '../../lib/service/intake.ts';
import { auditWrites } from '../../lib/service/pipeline.ts';
import { openSqliteStore } from '../../lib/store/sqlite/store.ts';
import { HARMLESS, INCIDENTS, STORIES } from './all.ts';
import { falseAlerts, isAbout } from './judge.ts';
import { findingsIn, logOf, recordingOf } from './recordings.ts';
import { asOnEks, asOnEksWithNotes, asOnGke, withoutNotes } from './variants.ts';

const isHidden = (event) => asOnEks(event).level === 'Metadata';
const events = recordingOf('own').events.filter(isHidden);
const noted = events.map(asOnEksWithNotes);
const redactor = createRedactor({ key: 'stories', configMaps: false, paths: [] });

const gist = ({ id, severity, actor, victims, count, stands }) => ({
  id,
  severity,
  actor: actor.user,
  victims,
  count,
  stands,
});
const isLostFinalizer = ({ rule, severity }) => rule.startsWith('finalizer-') && severity !== 'low';
let withBodies: Finding[];
let withNotes: Finding[];

beforeAll(async () => {
  withBodies = await findingsIn(events);
  withNotes = await findingsIn(noted);
});

it('change nothing where the log has the bodies', async () => {
  expect(await findingsIn(events.map(withoutNotes))).toEqual(withBodies);
});

describe.each([
  ['EKS', (event) => event],
  ['GKE', asOnGke],
])('on %s', (_, form) => {
  let findings: Finding[];
  beforeAll(async () => {
    findings = await findingsIn(noted.map(form), { cluster: 'default', forceCluster: true });
  });

  it('show each lost finalizer that the bodies show, with its actor and victim', () => {
    const parties = ({ rule, object, actor, victims }) => [rule, object, actor.user, victims.map(({ user }) => user)];
    const lost = withBodies.filter(isLostFinalizer).map(parties);
    expect(lost.length).toBeGreaterThan(10);
    expect(findings.filter(isLostFinalizer).map(parties)).toEqual(expect.arrayContaining(lost));
  });

  it('accuse no one falsely', () => {
    expect(STORIES.flatMap((story) => falseAlerts(story, findings))).toEqual([]);
    expect(HARMLESS.filter((story) => findings.some((one) => one.confidence && isAbout(story, one.object)))).toEqual(
      [],
    );
  });
});

it('are told apart from bodies and from nothing, and missed when they stop', async () => {
  const uncheckedIn = async (log) => describeUnchecked((await scan(ReadableStream.from([logOf(log)]))).summary, false);
  const story = INCIDENTS.find(({ name }) => name === 'client-side-apply-on-a-custom-kind');
  const own = noted.filter(({ objectRef }) => isAbout(story, objectRef) && objectRef.resource === 'carts');
  expect(await uncheckedIn(own)).toMatchObject([{ what: expect.stringContaining('had only recorded metadata') }]);
  expect(await uncheckedIn(own.map(withoutNotes))).toMatchObject([
    {
      what: expect.stringContaining('had no bodies'),
      remedy: expect.stringMatching(/record-policy.*patchwatch watch/),
    },
  ]);
  const [stopped] = await uncheckedIn(own.with(-1, withoutNotes(own.at(-1))));
  expect(stopped.remedy).toContain('has stopped');
  const [started] = await uncheckedIn(own.with(0, withoutNotes(own[0])));
  expect(started.remedy).toContain('not yet in force');
});

it('count nothing twice beside a watcher', async () => {
  // What a watch would have shown of the kinds whose objects all stay: each new version that a response holds.
  const stays = events.filter(({ objectRef }) => objectRef.resource !== 'secrets' && !objectRef.subresource);
  const ended = new Set(
    events
      .filter((event) => event.verb.startsWith('delete') || event.objectRef.subresource)
      .map(({ objectRef }) => objectRef.namespace),
  );
  const own = stays.filter(
    ({ objectRef, requestURI }) => !ended.has(objectRef.namespace) && !requestURI.includes('dryRun'),
  );
  const watches = new Map();
  const seen = new Set();
  const items = own.flatMap(({ objectRef, responseObject: object, responseStatus, stageTimestamp }) => {
    if (responseStatus.code >= 300 || seen.has(object.metadata.resourceVersion)) return [];
    seen.add(object.metadata.resourceVersion);
    const kind = { group: objectRef.apiGroup ?? '', resource: objectRef.resource, version: objectRef.apiVersion };
    const key = `${kind.group} ${kind.resource}`;
    if (!watches.has(key)) watches.set(key, new Versions('default', kind));
    return watches.get(key).watched(responseStatus.code === 201 ? 'ADDED' : 'MODIFIED', object, stageTimestamp);
  });
  const versions = { kind: 'WatchedVersionList', apiVersion: 'patchwatch.io/v1', items: items.map(asSent) };
  const [alone, beside] = await Promise.all(
    [asOnEks, asOnEksWithNotes].map((form) => scan(ReadableStream.from([logOf([...own.map(form), versions])]))),
  );
  expect(alone.findings.filter(isLostFinalizer).length).toBeGreaterThan(3);
  expect(beside.findings.map(gist)).toEqual(alone.findings.map(gist));
  expect(beside.summary).toMatchObject({ writes: alone.summary.writes, gaps: alone.summary.gaps });
});

it('give the service what they give a scan, also when they come late and in pieces', async () => {
  const config = configSchema.parse({ history: { minWrites: 1, maxWrites: 2 } });
  const clock = () => Date.parse(noted.at(-1).stageTimestamp);
  const service = { store: openSqliteStore(':memory:'), config, clock };
  const namespaces = new Set(withNotes.filter(isLostFinalizer).map(({ object }) => object.namespace));
  const own = noted.filter(({ objectRef }) => namespaces.has(objectRef.namespace));
  for (const piece of [2, 0, 1]) {
    const batch = await readBatch(logOf(own.filter((_, i) => i % 3 === piece)), { cluster: 'default', redactor });
    const { writes, activity } = intake(batch, 'default', config, clock());
    await auditWrites(service, writes, activity);
  }
  const [carts] = (await coverageReport(service, { days: 1 })).items[0].kinds.filter(
    ({ resource }) => resource === 'carts',
  );
  expect(carts.recorded).toBe(carts.withoutBodies);
  expect(carts.recordingStoppedAfter).toBeUndefined();
  const { items } = await service.store.listFindings({ status: ['open'] }, { limit: 1000 });
  const byId = (findings) => findings.map(gist).sort((a, b) => a.id.localeCompare(b.id));
  expect(byId(items.map(({ finding }) => finding))).toEqual(
    byId(withNotes.filter(({ object }) => namespaces.has(object.namespace))),
  );
});

it('make a bug report that names nobody', async () => {
  const finding = withNotes.find(({ object }) => object.namespace === 'put-of-desired-state-under-a-fresh-lock');
  const own = noted.filter(
    ({ objectRef }) => objectRef.namespace === finding.object.namespace && objectRef.name === finding.object.name,
  );
  const { writes } = await readBatch(logOf(own), { cluster: 'default', redactor });
  const { files } = reproduce(finding, writes, DEFAULT_SETTINGS);
  expect(JSON.stringify(files)).not.toMatch(new RegExp(`${finding.object.namespace}|${finding.evidence.uid}`));
  expect(
    await findingsIn(
      files['audit.log']
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ),
  ).toMatchObject([{ rule: finding.rule }]);
});
