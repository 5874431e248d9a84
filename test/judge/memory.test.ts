import { expect, it } from 'vitest';
import { advance } from '../../lib/engine/advance.ts';
import { blame } from '../../lib/engine/blame.ts';
import { DEFAULT_SETTINGS, settingsSchema } from '../../lib/engine/schemas.ts';
import { Authorship } from '../../lib/history/authorship.ts';
import { replay } from '../../lib/history/replay.ts';
import { EMPTY_STATE } from '../../lib/history/state.ts';
import { FINALIZERS } from '../../lib/history/version.ts';
import { member } from '../../lib/json/path.ts';
import { inCurrentFormat } from '../../lib/store/migrations/history-formats.ts';
import { controller, finalizers, helm, kubectl, labels, Story } from '../story.ts';

const [dns, balancer, person] = [controller('dns'), controller('balancer'), kubectl('patch')];
const { writes } = new Story('Bucket')
  .create(helm(), {})
  .merge(dns, finalizers('dns.io/x'))
  .merge(balancer, finalizers('lb.io/x'))
  .merge(balancer, labels({ a: '1' }))
  .lockedMerge(person, finalizers('lb.io/x', 'dns.io/x'));
const ownerIn = (history) =>
  blame(history, DEFAULT_SETTINGS).fields.find(({ value }) => value === 'dns.io/x').author.user;

it('gives a repaired value back to its author, while the history only says who wrote it', () => {
  const { ledger, version } = writes.reduce(
    (state, write) => replay(state, write, DEFAULT_SETTINGS).state,
    EMPTY_STATE,
  );
  expect(new Authorship(ledger, version).markOf([...FINALIZERS, member('dns.io/x')]).author.user).toBe(person.user);
  expect(ownerIn(writes)).toBe(dns.user);
});

it.each([2, 3])('knows a repair of an accident that lies in a checkpoint of format %i', (format) => {
  const folding = settingsSchema.parse({ history: { minWrites: 1, minutes: 0, maxWrites: 1 } });
  const stored = JSON.parse(advance(undefined, writes.slice(0, -1), folding).part.json);
  const { precedents, marks, ...rest } = stored.checkpoint;
  const released = marks.map((mark) => ({
    ...mark,
    previous: mark.previous?.[1],
    harmful: precedents.some(({ path }) => `${path}` === `${mark.path}`) || undefined,
  }));
  const history = format === 2 ? { ...stored, format, checkpoint: { ...rest, marks: released } } : stored;
  expect(ownerIn(advance(inCurrentFormat(history), writes.slice(-1), folding).history)).toBe(dns.user);
});
