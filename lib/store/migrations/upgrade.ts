// What happens once to each record of an earlier release, which hashed less and had no confidence.
// It needs the key, so no store's schema does it.

import type { StoredHistory } from '../../engine/stored-history.ts';
import type { Finding } from '../../model/finding.ts';
import { withConfidence } from '../../model/released-confidence.ts';
import type { Settings } from '../../model/settings.ts';
import { type Redactor, RULES } from '../../redact/redactor.ts';
import { type Quotes, redactFinding, redactQuotes } from '../redact/finding.ts';
import { redactHistory } from '../redact/history.ts';
import type { ObjectRedactor, StoredObject } from '../redact/object-redactor.ts';
import { type Rewrite, redacting, redactorOf } from '../redact/rewrite.ts';
import { withoutUnfinished } from './cut-values.ts';
import { withoutGrant, withoutHarmfulRestore } from './harmful-restore.ts';

export function upgrading(redactor: Redactor, settings: Settings): Rewrite {
  const redact = redacting(redactor, settings);
  return {
    ...redact,
    history: (history, object) =>
      redactHistory(underCurrentRules(history, object, redactor), object, redactor, settings, upgradeQuotes),
    finding: (finding) => upgradeFinding(withConfidence(finding), redactorOf(finding, redactor)),
    timelineEntry: (entry, object) =>
      redact.timelineEntry(entry.hasExcerpts ? entry : withoutUnfinished(entry), object),
  };
}

/**
 * A write names the rules that hashed it, and hashes under other rules cannot be compared. But every release has hashed
 * a Secret's values alike, so under the same key its next change need not be a gap.
 */
function underCurrentRules(history: StoredHistory, object: StoredObject, redactor: Redactor): StoredHistory {
  if (object.group !== '' || object.resource !== 'secrets') return history;
  const { keyName } = redactor.of(object.cluster ?? '');
  const isEarlier = (name?: string): boolean => name === keyName || name === `${keyName}.2`;
  const renamed = <Hashed extends { redactionKey?: string }>(one: Hashed): Hashed =>
    isEarlier(one.redactionKey) ? { ...one, redactionKey: keyName + RULES } : one;
  const { checkpoint, window } = history;
  if (![checkpoint?.version, ...window].some((one) => isEarlier(one?.redactionKey))) return history;
  const version = checkpoint?.version && renamed(checkpoint.version);
  return { ...history, checkpoint: checkpoint && { ...checkpoint, version }, window: window.map(renamed) };
}

/** Each such finding passes here, in either store. On AWS, so do those of the deployment's first minutes. */
function upgradeFinding(finding: Finding, redactor: ObjectRedactor): Finding {
  // Release 0.1.0 listed no losses.
  return redactFinding(
    finding.losses ? withoutGrant(finding) : withoutHarmfulRestore(finding),
    redactor,
    upgradeQuotes,
  );
}

function upgradeQuotes<Quoting extends Quotes>(quoting: Quoting, redactor: ObjectRedactor): Quoting {
  const redacted = redactQuotes(withoutUnfinished(quoting), redactor);
  // No response is left to say which flag or variable a JSON patch meant by its index. In doubt, this hashes.
  const { request } = redactor.write({ request: redacted.evidence.request });
  return { ...redacted, evidence: { ...redacted.evidence, request } };
}
