import { join } from 'node:path';
import pLimit from 'p-limit';
import { asSent } from '../../lib/model/sent-write.ts';
import type { Write } from '../../lib/model/write.ts';
import { type ControlPlane, startControlPlane } from '../live/control-plane.ts';
import { installed, startProcess, until } from '../live/processes.ts';
import { applyRecordPolicy } from '../live/record-policy.ts';
import { users } from './actor.ts';
import { isAbout } from './judge.ts';
import type { Recording } from './recordings.ts';
import { Stage } from './stage.ts';
import type { Story } from './story.ts';

const STORIES_AT_ONCE = 16;
const ADMISSION_POLICIES = [
  '--feature-gates=MutatingAdmissionPolicy=true',
  '--runtime-config=admissionregistration.k8s.io/v1beta1=true',
];

interface Setting {
  auditPolicy?: object;
  /** Runs before the first story. A policy that it applies is in force by then. */
  prepare?(plane: ControlPlane): Promise<unknown>;
  /** Gives what a watcher saw meanwhile. It joins the events, with its times moved as theirs are. */
  versions?(): Promise<Write[]>;
}

/** `errors` says, by name, why a story could not be played to its end. */
export async function play(
  stories: Story[],
  { auditPolicy, prepare, versions }: Setting = {},
): Promise<Recording & { errors: Record<string, string> }> {
  const plane = await startControlPlane({
    users: [...users],
    auditPolicy,
    controllerManager: true,
    apiServerFlags: ADMISSION_POLICIES,
  });
  const flags = [`--kubeconfig=${plane.kubeconfig()}`, '--secure-port=0', '--leader-elect=false'];
  const scheduler = startProcess(installed('kube-scheduler'), flags, join(plane.dir, 'scheduler.out'));
  const [patchTypes, errors] = [{}, {}];

  const stages: Stage[] = [];

  async function playOne({ name, play }: Story) {
    const stage = new Stage(plane, name);
    stages.push(stage);
    await plane.must('POST', '/api/v1/namespaces', { metadata: { name } });
    await play(stage).catch((error) => (errors[name] = error.message));
    await Promise.all(stage.webhooks.map((webhook) => webhook.stop()));
    Object.assign(patchTypes, stage.patchTypes);
  }

  try {
    await prepare?.(plane);
    await applyRecordPolicy(plane);
    const limit = pLimit(STORIES_AT_ONCE);
    await Promise.all(stories.map((story) => limit(playOne, story)));
    const { auditID } = await plane.send('POST', '/api/v1/namespaces', { metadata: { name: 'the-end' } });
    const events = await until('the last event', () => {
      const logged = plane.auditEvents();
      return logged.some((event) => event.auditID === auditID) && logged;
    });
    const staged = events.map((event) => asStaged(event, stages));
    const items = ((await versions?.()) ?? []).map((version) => {
      const { objectRef: _, ...moved } = asStaged({ ...version, objectRef: version.object }, stages);
      return moved;
    });
    if (versions) staged.push({ kind: 'WatchedVersionList', apiVersion: 'patchwatch.io/v1', items: items.map(asSent) });
    return { stories: stories.map(({ name }) => name), events: staged, patchTypes, errors };
  } finally {
    await scheduler.stop();
    await plane.stop();
  }
}

/** The event with what its story could not really have: the time that passed, and the pod behind a token. */
function asStaged(event, stages: Stage[]) {
  const name = event.objectRef?.name ?? event.responseObject?.metadata?.name;
  const stage = stages.find(({ namespace }) => isAbout({ name: namespace }, { ...event.objectRef, name }));
  if (!stage) return event;
  const pod = stage.pods[event.auditID];
  const user = pod ? { ...event.user, extra: { 'authentication.kubernetes.io/pod-name': [pod] } } : event.user;
  const moved = (second: string) => {
    const time = Date.parse(`${second}Z`);
    const passed = stage.pauses.filter(({ at }) => at <= time).reduce((sum, { length }) => sum + length, 0);
    return new Date(time + passed).toISOString().slice(0, 19);
  };
  return JSON.parse(JSON.stringify({ ...event, user }).replace(/20\d\d-\d\d-\d\dT[\d:]{8}(?=(\.\d+)?Z)/g, moved));
}
