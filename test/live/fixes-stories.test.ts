// Every `instead` that the stories give is sent to a real API server, at the object as the offender found it.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { diff } from '../../lib/history/diff.ts';
import { auditObject, DEFAULT_SETTINGS, objectKey, readBatch } from '../../lib/index.ts';
import { formatPath, valueAt } from '../../lib/json/path.ts';
import { equal } from '../../lib/json/value.ts';
import { ManagedFields } from '../../lib/patch/managed-fields.ts';
import { findingsIn, logOf, recordingOf } from '../stories/recordings.ts';
import { SETS } from '../stories/sets.ts';
import { type ControlPlane, startControlPlane } from './control-plane.ts';
import { replicate } from './fixes-replica.ts';

const hasHashes = ({ fix }) => JSON.stringify(fix.instead).includes('redacted:');

/** Hashing is also what puts a Secret's `stringData` in the form of its `data`. */
function withoutStringData({ requestObject, ...event }) {
  if (!requestObject?.stringData) return { ...event, requestObject };
  const { stringData, data, ...rest } = requestObject;
  const encoded = Object.entries(stringData).map(([key, text]) => [key, btoa(text)]);
  return { ...event, requestObject: { ...rest, data: { ...data, ...Object.fromEntries(encoded) } } };
}

/** A request with hashes is not to be sent, so those are taken from an audit that hashes nothing. */
async function withValues({ cluster, object, rule, fix }, events) {
  const log = logOf(events.filter(({ objectRef }) => objectRef.resource === object.resource).map(withoutStringData));
  const { writes } = await readBatch(log, { cluster, redactor: { write: (write) => write } });
  const history = writes.filter((write) => objectKey(cluster, write.object) === objectKey(cluster, object));
  const { findings } = auditObject(history, DEFAULT_SETTINGS);
  return findings.find((finding) => finding.rule === rule && finding.fix.instead?.type === fix.instead.type)?.fix
    .instead;
}

const revisionOf = ({ responseObject }) => Number(responseObject.metadata.resourceVersion);

/** The finding's write, the object before and after it, and the definition of its kind if that is a custom one. */
function sceneOf({ object, auditIDs, evidence }, events) {
  const cited = events.filter(({ auditID }) => auditIDs.includes(auditID));
  const offence =
    cited.findLast(({ responseObject }) => responseObject?.metadata?.resourceVersion === evidence.resourceVersion) ??
    cited.at(-1);
  const accepted = offence.responseStatus.code < 300;
  const versionsOf = (resource, name, namespace?) =>
    events.filter(
      ({ objectRef, requestURI, responseObject: { metadata } = {} }) =>
        objectRef.resource === resource &&
        metadata?.name === name &&
        metadata.namespace === namespace &&
        !requestURI.includes('dryRun'),
    );
  // The write that ends an object answers with the version before it.
  const isEarlier = (event) =>
    accepted && revisionOf(event) !== revisionOf(offence)
      ? revisionOf(event) < revisionOf(offence)
      : event.stageTimestamp < offence.stageTimestamp;
  const earlier = versionsOf(object.resource, object.name, object.namespace)
    .filter(isEarlier)
    .sort((a, b) => revisionOf(a) - revisionOf(b));
  const isScale = ({ responseObject }) => responseObject.kind === 'Scale';
  return {
    offence,
    before: earlier.findLast((event) => !isScale(event)).responseObject,
    scale: earlier.slice(-1).find(isScale),
    after: accepted ? offence.responseObject : undefined,
    definition: versionsOf('customresourcedefinitions', `${object.resource}.${object.group}`)[0]?.responseObject,
  };
}

async function casesOf(set: string) {
  const { events } = recordingOf(set);
  const findings = await findingsIn(events);
  return findings
    .filter(({ fix }) => fix.instead)
    .map((finding) => {
      const scene = { ...sceneOf(finding, events), events };
      const lost = findings
        .filter(
          (other) => other === finding || (other.severity !== 'low' && other.auditIDs.includes(scene.offence.auditID)),
        )
        .flatMap(({ losses = [] }) => losses.map(({ path }) => path));
      return { name: `${finding.object.namespace ?? finding.object.name}: ${finding.rule}`, finding, lost, ...scene };
    });
}

const CASES = await Promise.all(Object.keys(SETS).map(async (set) => [set, await casesOf(set)]));

let plane: ControlPlane;
beforeAll(async () => {
  plane = await startControlPlane();
});
afterAll(() => plane.stop());

test('the stories give requests of every type', () => {
  const types = CASES.flatMap(([, cases]) => cases.map(({ finding }) => finding.fix.instead.type));
  expect(new Set(types)).toEqual(new Set(['apply', 'json-patch', 'merge-patch', 'strategic-merge-patch']));
});

function send(path: string, { type, body, subresource, fieldManager, force }, actor, versions) {
  const query = new URLSearchParams({ fieldManager: fieldManager ?? actor.manager, ...(force && { force }) });
  // The one thing that the replica cannot share with the original.
  const [recorded, live] = versions.map(({ metadata }) => metadata.resourceVersion);
  const locked = JSON.stringify(body).replace(
    `resourceVersion","value":"${recorded}"`,
    `resourceVersion","value":"${live}"`,
  );
  return plane.send('PATCH', `${path}${subresource ? `/${subresource}` : ''}?${query}`, JSON.parse(locked), {
    patchType: type,
  });
}

async function expectHarmless(scene) {
  const { finding, lost, offence, before, after, scale, events } = scene;
  const { object, actor } = finding;
  const instead = hasHashes(finding) ? await withValues(finding, events) : finding.fix.instead;
  const replica = await replicate(plane, offence.objectRef, scene);
  const answer = await send(replica.path, instead, actor, [scale?.responseObject ?? before, replica.object]);
  await replica.remove();
  expect(answer.status, answer.body.message).toBe(200);

  const managers = new ManagedFields(replica.object.metadata.managedFields);
  const isOwn = ({ path }) => managers.ownersOf(path).some(({ manager }) => manager === actor.manager);
  const changesTo = (result, from = replica.object) =>
    diff(object, from, result, [managers])
      .map((change) => ({ ...change, name: formatPath(change.path) }))
      .filter(({ name }) => !name.includes('last-applied-configuration'));
  const made = changesTo(answer.body);
  if (!after) {
    expect(answer.body, 'it does what it says').toMatchObject(instead.body);
    expect(
      made.filter((change) => change.after === undefined && !isOwn(change)),
      'it keeps all else',
    ).toEqual([]);
    return;
  }

  // In a fight each side adds what the other has lost, so an addition is damage only if it brings something back.
  const isLost = ({ name, before }) =>
    lost.some((path) => name.startsWith(path) || path.startsWith(name)) &&
    (before !== undefined || /resurrected|brought back/.test(finding.rule + finding.title));
  const meant = changesTo(after, before).filter(
    (change) => !isLost(change) && (change.after !== undefined || isOwn(change)),
  );
  expect(
    meant.map(({ name, path }) => [name, valueAt(answer.body, path)]),
    'it does what was meant',
  ).toEqual(meant.map((change) => [change.name, change.after]));
  const isOffenders = (change) => equal(valueAt(after, change.path), change.after);
  expect(
    made.filter((change) => isLost(change) || !isOffenders(change)),
    'it keeps all else',
  ).toEqual([]);
}

describe.each(CASES)('%s', (_, cases) => {
  test.each(cases.map((scene) => [scene.name, scene]))('%s', (_, scene) => expectHarmless(scene));
});
