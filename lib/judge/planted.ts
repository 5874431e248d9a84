import { isLoss } from '../history/overwrite.ts';
import { isProbe } from '../model/probe.ts';
import { accident, type Reason } from './case.ts';
import { mechanism } from './mechanism.ts';

const ONLY_WATCHED = 'A watch does not show the request; `--log` does, if the audit log has it with its body.';
const LOGGED_WITHOUT_BODY =
  'The audit log has the request without its body: to see that, log this kind at the RequestResponse level.';

/** No excuse and no sign of intent can hold for a value that its writer has never heard of. */
export const PLANTED: Reason = accident(
  'planted',
  (facts) =>
    facts.write.request === undefined
      ? `The probe played another controller here, so the write would have done the same to any neighbour's. ${facts.write.user ? LOGGED_WITHOUT_BODY : ONLY_WATCHED}`
      : mechanism(facts),
  (facts) => isProbe(facts.victim) && isLoss(facts),
);
