// A finding as a bug report that can be published. But for two numbers, all of it is made from the anonymous log.

import type { AuditedStep } from '../engine/auditor.ts';
import { Auditor } from '../engine/auditor.ts';
import { DEFAULT_SETTINGS } from '../engine/schemas.ts';
import { evaluate } from '../engine/window.ts';
import { distinct } from '../history/order.ts';
import { readDocument } from '../input/read.ts';
import { byText } from '../json/value.ts';
import type { Finding } from '../model/finding.ts';
import { Refusal } from '../model/refusal.ts';
import type { Settings } from '../model/settings.ts';
import type { Write } from '../model/write.ts';
import { numberHashes } from '../redact/hashes.ts';
import { createRedactor } from '../redact/redactor.ts';
import { anonymize } from './anonymize.ts';
import { auditLogOf } from './audit-log.ts';
import { renderBugReport } from './bug-report.ts';
import { kubernetesVersionAt, type Witness } from './kubernetes-version.ts';
import { withDataEncoded } from './replay-requests.ts';
import { replayOf } from './replay-script.ts';
import type { Reproduction } from './schema.ts';
import { type Effort, sizeOf, trim } from './trim.ts';

export interface Options {
  /** Writes to other objects, which may show the version of Kubernetes. */
  witnesses?: Witness[];
  /** For the search for the least writes that give the finding. */
  effort?: Effort;
  /** If more JSON than this is left after the search, it is refused. */
  mostChars?: number;
  /** Words to replace even in what identifies software. */
  replace?: string[];
}

/** From the writes of the finding's object. Nothing, if they do not give that finding. */
export function reproduce(
  original: Finding,
  all: Write[],
  settings: Settings,
  { witnesses = [], effort, mostChars = Infinity, replace = [] }: Options = {},
): Reproduction | undefined {
  // Its readers scan the log with the defaults. The other settings hold names, and only ever hide findings.
  const standard = { ...settings, thresholds: DEFAULT_SETTINGS.thresholds };
  const enough = trim(all, original, standard, effort);
  const trimmed = enough ?? trim(all, original, settings, effort);
  if (!trimmed) return undefined;
  if (sizeOf(trimmed) > mostChars)
    throw new Refusal(
      'The writes of this finding are too large to be cut down here. Run `patchwatch reproduce` with the log, or with --db.',
    );
  const configuration = enough ? undefined : { thresholds: settings.thresholds };
  const published = { ...DEFAULT_SETTINGS, ...configuration };

  const { writes, kept } = anonymize(trimmed, settings, replace);
  const log = auditLogOf(writes);
  // The script needs the stand-ins as they are, and a scan hashes those that sit where a credential may.
  const [played, scanned] = [writes.map(withDataEncoded), read(log)].map((some) => audit(some, original, published));
  if (!played || !scanned)
    throw new Refusal(`This finding rests on a name or value, and is gone once that is replaced.`);
  const { script, needs } = replayOf(played.steps, played.finding);
  const finding = numberHashes(scanned.finding);
  const kubernetes = kubernetesVersionAt(original.cluster, original.firstSeen, [...all, ...witnesses]);
  const report = renderBugReport({
    finding,
    kubernetes,
    steps: scanned.steps,
    count: original.count,
    configuration,
    needs,
    kept,
  });
  return {
    finding: original.id,
    files: { 'report.md': report, 'audit.log': log, 'replay.sh': script },
    writes: writes.length,
    kept,
    needs,
  };
}

function read(log: string): Write[] {
  const options = { cluster: 'default', redactor: createRedactor({ key: 'stand-ins', configMaps: false, paths: [] }) };
  return log
    .trimEnd()
    .split('\n')
    .flatMap((line) => readDocument(JSON.parse(line), options).writes);
}

function audit(
  writes: Write[],
  like: Finding,
  settings: Settings,
): { steps: AuditedStep[]; finding: Finding } | undefined {
  const auditor = new Auditor(settings);
  const steps = evaluate(auditor, distinct(writes));
  const alike = auditor.findings().filter(({ rule }) => rule === like.rule);
  // The log ends with the write that completes the finding.
  const finding = alike.toSorted((a, b) => byText(a.lastSeen, b.lastSeen)).at(-1);
  return finding && { steps, finding };
}
