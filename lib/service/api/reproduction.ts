import { Refusal } from '../../model/refusal.ts';
import { objectKey } from '../../model/write.ts';
import { type Options, reproduce } from '../../reproduce/reproduce.ts';
import type { Reproduction } from '../../reproduce/schema.ts';
import type { FindingRecord } from '../../store/records.ts';
import type { Service } from '../service.ts';
import { storedWrites } from '../stored-writes.ts';
import { recordOf } from './findings.ts';
import type { LimitedService } from './limits/limits.ts';
import { ProblemError } from './problem.ts';
import { supersededBy } from './superseded.ts';

/** The service has other requests to answer meanwhile. */
const LIMITS: Options = { effort: { writes: 10_000, charsPerWrite: 20_000 }, mostChars: 2 * 2 ** 20 };

/** The service makes the files itself, so that no stored write leaves it. */
export async function reproductionOf(service: LimitedService, id: string, replace?: string[]): Promise<Reproduction> {
  return reproduceStored(service, await recordOf(service, id), { ...LIMITS, replace }).catch((error: Error) => {
    throw error instanceof Refusal ? new ProblemError(409, error.message) : error;
  });
}

/** Of the finding, or of the fight that has replaced it. Throws a Refusal that says why there is none. */
export async function reproduceStored(
  { store, config }: Pick<Service, 'store' | 'config'>,
  record: FindingRecord,
  options: Options,
): Promise<Reproduction> {
  const fight = await supersededBy(store, record);
  const { finding, status } = (fight && (await store.readFindings([fight])).get(fight)) || record;
  if (status === 'withdrawn')
    throw new Refusal(`The finding ${finding.id} was withdrawn: a write that arrived late disproved it.`);
  const stored = await storedWrites(store, objectKey(finding.cluster, finding.object));
  const reproduction = reproduce(finding, stored?.writes ?? [], config, options);
  if (reproduction) return reproduction;
  throw new Refusal(
    'The store no longer holds the writes that led to this finding. Give the log of that time instead.',
  );
}
