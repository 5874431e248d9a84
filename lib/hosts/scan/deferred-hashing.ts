// Hashing changes no finding, and most objects have none. So a scan audits the values as they are, and audits an object
// again, hashed, if there is anything to say of it. Whatever a finding quotes, it then quotes from hashed writes.

import { auditObject, ObjectAudit, type ObjectReport } from '../../engine/audit-object.ts';
import { isTooDeep, MAX_DEPTH } from '../../input/limits.ts';
import { itemsOf, type Json, textAt } from '../../json/value.ts';
import type { Settings } from '../../model/settings.ts';
import type { Write } from '../../model/write.ts';
import type { Redactor } from '../../redact/redactor.ts';

type Hashing = Pick<Redactor, 'write'>;

/** A body's own depth is checked as it is read. A JSON patch may reach deeper by its paths. */
const reachesDeep = (patch: Json | undefined): boolean =>
  itemsOf(patch).some((operation) => (textAt(operation, 'path') ?? '').length > MAX_DEPTH);

/** Hashes only a Secret as it is read, and a write that the redactor may refuse for its depth. */
export const deferring = (redactor: Hashing): Hashing => ({
  write(write) {
    const { object, request, mutations = [] } = write;
    const isDeep = reachesDeep(request) || mutations.some(({ patch }) => isTooDeep(patch) || reachesDeep(patch));
    return isDeep || object.resource === 'secrets' ? redactor.write(write) : write;
  },
});

/** All the writes to one object, of which some may be hashed already. */
export function auditThenHash(writes: Write[], redactor: Hashing, settings: Settings): ObjectReport {
  const plain = writes.some(({ redactionKey }) => redactionKey) ? undefined : new ObjectAudit(settings);
  plain?.add(writes);
  return plain?.finishIfSilent() ?? auditObject(writes.map(redactor.write), settings);
}
