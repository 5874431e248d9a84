import { describe, expect, it } from 'vitest';
import { advance } from '../../lib/engine/advance.ts';
import { blame } from '../../lib/engine/blame.ts';
import { DEFAULT_SETTINGS, settingsSchema } from '../../lib/engine/schemas.ts';
import { controller, helm, kubelet, kubernetes, podSpec, Story } from '../story.ts';

const updater = controller('updater');
const image = 'spec.template.spec.containers[name=app].image';
const story = () =>
  new Story('Deployment')
    .mutatedBy('proxy.mesh.io', [{ op: 'add', path: '/spec/template/spec/containers/-', value: { name: 'proxy' } }])
    .create(helm(), podSpec({ name: 'app', image: 'app:1' }), { spec: { revisionHistoryLimit: 10 } })
    .wait(60)
    .strategic(updater, podSpec({ name: 'app', image: 'app:2' }));
const authors = (result) =>
  Object.fromEntries(
    result.fields.map(({ path, author }) => [path, author.manager ?? author.webhook ?? author.plugin]),
  );

describe('blame', () => {
  it('gives each field its author, admission and defaults included', () => {
    expect(authors(blame(story().writes, DEFAULT_SETTINGS))).toEqual({
      'spec.template.spec.containers[name=app].name': 'helm',
      [image]: 'updater',
      'spec.template.spec.containers[name=proxy].name': 'proxy.mesh.io',
      'spec.revisionHistoryLimit': 'API server defaults',
    });
  });

  it('dates each field of a status by the write that changed it, also where Kubernetes alone writes it', () => {
    const report = (status) => (object) => Object.assign(object, { status });
    const { writes } = story()
      .update(kubernetes('deployment-controller'), report({ replicas: 2, readyReplicas: 1 }), 'status')
      .wait(60)
      .update(kubernetes('deployment-controller'), report({ replicas: 2, readyReplicas: 2 }), 'status');
    const times = Object.fromEntries(blame(writes, DEFAULT_SETTINGS).fields.map(({ path, time }) => [path, time]));
    expect(times).toMatchObject({ 'status.replicas': writes.at(-2).time, 'status.readyReplicas': writes.at(-1).time });
  });

  it('gives a Node the status that it registered with', () => {
    const { writes } = new Story('Node').create(kubelet, { status: { capacity: { cpu: '64' } } });
    expect(authors(blame(writes, DEFAULT_SETTINGS))).toEqual({ 'status.capacity.cpu': 'kubelet' });
  });

  it.each([{ resourceVersion: '1001' }, { time: new Date('2026-03-02T09:30:00Z') }])('goes back to %j', (at) => {
    expect(blame(story().writes, DEFAULT_SETTINGS, at).fields).toContainEqual(
      expect.objectContaining({ path: image, value: 'app:1' }),
    );
  });

  it('shows the last version of a deleted object, and nothing from before the first', () => {
    const { writes } = story().delete(helm());
    expect(blame(writes, DEFAULT_SETTINGS)).toMatchObject({ deleted: true, resourceVersion: '1002' });
    expect(blame(writes, DEFAULT_SETTINGS, { resourceVersion: '7' })).toBeUndefined();
  });

  it('reads authors from a checkpoint, but no version from before it', () => {
    const settings = settingsSchema.parse({ history: { minWrites: 1, minutes: 0 } });
    const { history } = advance(undefined, story().writes, settings);
    expect(history.window).toHaveLength(1);
    expect(Object.values(authors(blame(history, settings)))).toEqual(
      expect.arrayContaining(['helm', 'updater', 'proxy.mesh.io']),
    );
    expect(blame(history, settings, { resourceVersion: '1000' })).toBeUndefined();
  });
});
