import { describe, expect, it } from 'vitest';
import { Auditor } from '../../lib/engine/auditor.ts';
import { DEFAULT_SETTINGS, settingsSchema } from '../../lib/engine/schemas.ts';
import { authorOfWrite } from '../../lib/history/author.ts';
import { formatPath } from '../../lib/json/path.ts';
import { controller, finalizers, helm, kubectl, kubernetes, labels, Story } from '../story.ts';

const [one, two] = [controller('one'), controller('two')];

/** What the last write did. `edit` gets the writes first, to make them look as some platform logs them. */
function last(story, edit = () => {}) {
  const { writes } = story;
  edit(...writes.toReversed());
  const auditor = new Auditor(DEFAULT_SETTINGS);
  const step = writes.map((write) => auditor.step(write)).at(-1);
  return { ...step, paths: step.changes.map(({ path }) => formatPath(path)) };
}

describe('changes', () => {
  it('name list entries by their real keys, whatever their order', () => {
    const [tcp, udp] = ['TCP', 'UDP'].map((protocol) => ({ port: 53, protocol }));
    const story = new Story('Service')
      .create(one, { spec: { ports: [tcp, udp] } })
      .replace(one, { spec: { ports: [{ ...udp, name: 'dns' }, tcp] } });
    expect(last(story).paths).toEqual(['spec.ports[port=53,protocol=UDP].name']);
  });

  it('are explained by a JSON patch that also removes managedFields, as Java clients send', () => {
    const story = new Story('Bucket').create(one, labels({ a: 'b' }));
    story.jsonPatch(two, [{ op: 'remove', path: '/metadata/labels' }]);
    story.events[1].requestObject.push({ op: 'remove', path: '/metadata/managedFields' });
    expect(last(story)).toMatchObject({ afterGap: false, overwrites: [{ kind: 'removed' }] });
  });

  it('take a custom resource’s keys from its managedFields', () => {
    const story = new Story('Bucket')
      .create(one, { spec: { rules: [{ id: 1 }] } })
      .merge(one, { spec: { rules: [{ id: 1 }, { id: 2 }] } });
    expect(last(story).paths).toEqual(['spec.rules']);
    const managedFields = [{ manager: 'one', fieldsV1: { 'f:spec': { 'f:rules': { 'k:{"id":1}': {} } } } }];
    expect(last(story, (write) => Object.assign(write, { managedFields })).paths).toEqual(['spec.rules[id=2]']);
  });

  it('fold a Scale and a bare metadata into their parent', () => {
    const deployment = () => new Story('Deployment').create(one, { spec: { replicas: 1, paused: true } });
    expect(last(deployment().scale(two, 0)).paths).toEqual(['spec.replicas']);
    const bare = (write) =>
      Object.assign(write, { response: { kind: 'PartialObjectMetadata', metadata: write.response.metadata } });
    expect(last(deployment().merge(kubernetes('generic-garbage-collector'), labels({ a: 'b' })), bare).paths).toEqual([
      'metadata.labels.a',
    ]);
  });
});

describe('nobody is blamed', () => {
  const overwrite = () =>
    new Story('Bucket')
      .create(helm(), { spec: {} })
      .merge(one, { spec: { a: 1 }, ...finalizers('one.io/x') })
      .replace(two, { spec: { b: 1 } });

  it('unless the evidence is whole', () => {
    expect(last(overwrite()).overwrites).toHaveLength(2);
  });

  it('for a dry run', () => {
    expect(last(overwrite(), (write) => Object.assign(write, { dryRun: true })).overwrites).toEqual([]);
  });

  it('after a write without bodies', () => {
    const story = new Story('Bucket')
      .create(helm(), {})
      .merge(one, finalizers('one.io/x'))
      .merge(one, finalizers())
      .merge(two, finalizers('two.io/x'));
    const strip = (_, write) => Object.assign(write, { request: undefined, response: undefined });
    expect(last(story, strip)).toMatchObject({ overwrites: [], afterGap: false });
  });

  it('for what went missing before a Scale, though the next write is locked to that', () => {
    const story = new Story('Deployment')
      .create(helm(), { spec: { replicas: 1 } })
      .merge(one, labels({ a: 'b' }))
      .merge(one, labels({ a: null }))
      .unlogged()
      .scale(one, 2)
      .update(two, (object) => Object.assign(object.spec, { paused: true }));
    expect(last(story)).toMatchObject({ overwrites: [], paths: ['metadata.labels.a', 'spec.paused'] });
  });

  it('when the generation skips', () => {
    const skip = (write, earlier) => {
      earlier.response.metadata.generation = 2;
      write.response.metadata.generation = 4;
    };
    expect(last(overwrite(), skip)).toMatchObject({ overwrites: [], afterGap: true });
  });

  it('when managedFields bear another’s new stamp', () => {
    const stamp = (write, earlier) => {
      earlier.managedFields = [{ manager: 'one', time: '2026-03-02T09:00:04Z' }];
      write.managedFields = [
        { manager: 'one', time: '2026-03-02T09:00:05Z' },
        { manager: 'two', time: '2026-03-02T09:00:06Z' },
      ];
    };
    expect(last(overwrite(), stamp)).toMatchObject({ overwrites: [], afterGap: true });
  });

  it('for hashes under two keys', () => {
    const rekey = (write, earlier) =>
      [write, earlier].map((each, i) => {
        each.response.spec = { a: `redacted:${String(i).repeat(16)}` };
        return Object.assign(each, { redactionKey: `key-${i}` });
      });
    const { overwrites, afterGap } = last(overwrite(), rekey);
    expect([overwrites.map(({ path }) => formatPath(path)), afterGap]).toEqual([
      ['metadata.finalizers[one.io/x]'],
      true,
    ]);
  });

  it('for what differs between two API versions', () => {
    const convert = (write) => Object.assign(write.response, { apiVersion: 'storage.example.org/v2' });
    expect(last(overwrite(), convert).overwrites.map(({ path }) => formatPath(path))).toEqual([
      'metadata.finalizers[one.io/x]',
    ]);
  });
});

describe('a complete log has no gap', () => {
  const scheduler = { user: 'system:kube-scheduler', agent: 'kube-scheduler/v1.34.0' };
  const bound = (isStillAnswering) =>
    last(
      new Story('Pod')
        .create(one, {})
        .merge(scheduler, { spec: { nodeName: 'a' } })
        .merge(two, labels({ a: '1' })),
      (_, second, first) => {
        const binding = {
          ...second,
          verb: 'create',
          subresource: 'binding',
          code: 201,
          request: {},
          response: undefined,
        };
        const creation = { ...first, time: second.time, receivedAt: isStillAnswering ? first.receivedAt : second.time };
        Object.assign(first, binding, { time: first.time.replace('000Z', '500Z') });
        Object.assign(second, creation);
      },
    );

  it('when a Pod is bound before its creation is answered', () => {
    expect(bound(true).afterGap).toBe(false);
  });

  it('but it has one if that binding was over before the creation began', () => {
    expect(bound(false).afterGap).toBe(true);
  });

  it('when a JSON patch tests the resourceVersion that a deletecollection left', () => {
    const story = new Story('Bucket').create(one, finalizers('one.io/x')).delete(two);
    story.jsonPatch(one, [
      { op: 'test', path: '/metadata/resourceVersion', value: story.object.metadata.resourceVersion },
      { op: 'remove', path: '/metadata/finalizers' },
    ]);
    const listed = (_, deletion, create) => Object.assign(deletion, { implied: true, response: create.response });
    expect(last(story, listed)).toMatchObject({ afterGap: false, outcome: 'deleted' });
  });
});

describe('who is a person', () => {
  const roleOf = (user, agent, settings = DEFAULT_SETTINGS) =>
    authorOfWrite({ user, userAgent: agent, query: {} }, settings).role;

  it.each([
    ['oncall@example.org', 'k9s/v0.32', 'person'],
    ['arn:aws:sts::123456789012:assumed-role/AWSReservedSSO_Admin_1a2b/oncall', kubectl('edit').agent, 'person'],
    ['kubernetes-admin', kubectl('edit').agent, 'person'],
    ['admin', 'controllers.test/v0.0.0', undefined],
    ['arn:aws:sts::123456789012:assumed-role/deploy/run-1', kubectl('edit').agent, undefined],
    ['ci@project.iam.gserviceaccount.com', 'Helm/3', undefined],
    ['eks:addon-manager', kubectl('edit').agent, undefined],
    ['system:node:worker', 'kubelet/v1.31', 'control-plane'],
  ])('%s with %s: %s', (user, agent, role) => {
    expect(roleOf(user, agent)).toBe(role);
  });

  it('is configurable', () => {
    expect(roleOf('jenkins', 'Helm/3', settingsSchema.parse({ automation: ['jenkins'] }))).toBeUndefined();
  });
});
