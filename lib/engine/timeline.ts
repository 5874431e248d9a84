import { overwriteKey } from '../findings/losses.ts';
import { showChange } from '../findings/shown.ts';
import { asVictim } from '../history/author.ts';
import { isSchema } from '../history/diff.ts';
import { isLoss } from '../history/overwrite.ts';
import { finalizersIn, isTerminating, resourceVersionIn } from '../history/version.ts';
import { formatPath } from '../json/path.ts';
import { judgeAdmission } from '../judge/admission.ts';
import type { Judged } from '../judge/verdict.ts';
import { actorOf } from '../model/actor.ts';
import type { Finding } from '../model/finding.ts';
import type { Write } from '../model/write.ts';
import type { AuditedStep } from './auditor.ts';
import type { ShownVerdict, TimelineEntry } from './timeline-entry.ts';
import { isCut } from './timeline-lacks.ts';

/** How much of a write a stored entry keeps. */
const MOST_STORED = { changes: 25, verdicts: 100 };
const VALUE_LENGTH = 200;

const FINDING_IS_GONE = 'But its finding is ignored by the configuration, or later writes have withdrawn it.';

/** A dry run matters only if it is refused, and a version that a restarted watcher lists again is no write. */
export const isInTimeline = ({ write, outcome }: AuditedStep): boolean =>
  (!write.dryRun || outcome === 'refused') && !(write.watched && outcome === 'unchanged');

/** Its finding ids are those of the moment of the write. `linkedTo` brings them up to date. */
export function timelineEntryOf(step: AuditedStep, key: string, most = MOST_STORED): TimelineEntry {
  const { write, changes, sightings } = step;
  const losses = new Set([...step.reported, ...step.overwrites.filter(isLoss)]);
  const judged = [...new Set([...losses, ...step.overwrites, ...step.excused])];
  const judgedPaths = new Set(judged.map(({ path }) => `${path}`));
  const all = [...judged, ...changes.filter(({ path }) => judgedPaths.size === 0 || !judgedPaths.has(`${path}`))];
  const shown = all
    .slice(0, most.changes)
    .map((change, i) => showChange(change, i < losses.size ? judged[i]?.victim : undefined, VALUE_LENGTH));
  // A member of a set is in its path anyway, and a later redaction needs it to read that path.
  const rest = all
    .slice(most.changes)
    .map((change) => (change.path.at(-1)?.startsWith('v:') ? showChange(change) : { path: formatPath(change.path) }));
  const verdicts = [...judged, ...judgeAdmission(step)];
  const now = step.state.version?.object;
  const finalizers = now && isTerminating(now) ? finalizersIn(write.object, now) : undefined;
  return {
    key,
    auditID: write.auditID,
    time: write.time,
    actor: actorOf(write),
    type: step.classification.type,
    subresource: write.subresource,
    code: write.code,
    dryRun: write.dryRun,
    outcome: step.outcome,
    refusal: write.refusal && firstWords(write.refusal.message, 2 * VALUE_LENGTH),
    uid: write.uid,
    resourceVersion: resourceVersionIn(write.response),
    afterGap: step.afterGap || undefined,
    changes: shown,
    otherChanges: shown.length < Math.max(all.length, changes.length) ? rest : undefined,
    hasExcerpts: shown.some(isCut) || undefined,
    changeCount: changes.length,
    lossCount: losses.size,
    verdicts: someOrNone(verdicts.slice(0, most.verdicts).map((one) => verdictOn(one, step))),
    verdictCount: verdicts.length > most.verdicts ? verdicts.length : undefined,
    findings: someOrNone(sightings.map(({ id }) => id)),
    heldBy: finalizers?.map(([finalizer, path]) => ({ finalizer, author: asVictim(step.authorOf(path)) })),
  };
}

function findingOf(overwrite: Judged, { author, sightings, reported }: AuditedStep): string | undefined {
  if (overwrite.verdict.is === 'excused') return undefined;
  if ('webhook' in overwrite) return sightings.find(({ parties }) => parties === overwrite.webhook)?.id;
  const key = overwriteKey(author, overwrite.path);
  // A fight is sighted after the single finding that it replaces. A write's losses make one finding, which is the first.
  const holder = sightings.findLast(({ overwritten }) => overwritten?.includes(key));
  return (holder ?? (reported.includes(overwrite) ? sightings[0] : undefined))?.id;
}

function verdictOn(overwrite: Judged, step: AuditedStep): ShownVerdict {
  const [{ path, victim, kind, verdict }, finding] = [overwrite, findingOf(overwrite, step)];
  const unclaimed = verdict.is === 'accident' && !finding && whyUnclaimed(overwrite, step.write);
  const outcome = step.ignored.has(overwrite) ? 'The configuration ignores it.' : unclaimed;
  const reason = outcome ? `${verdict.because()} ${outcome}` : verdict.because();
  return { path: formatPath(path), victim: asVictim(victim), kind, is: verdict.is, reason, finding };
}

/** The verdict's own reason says only why it was not meant, which argues for a finding. */
function whyUnclaimed(overwrite: Judged, { object }: Write): string {
  if (overwrite.kind === 'repaired') return 'But it put back what had been lost, which is no finding.';
  if (isSchema(object, overwrite.path)) return 'But the new schema means the same as the old one, which is no finding.';
  if (!isLoss(overwrite))
    return 'But it set a new value, and neither removed nor reverted one. Once, that is no finding.';
  return 'But no rule counts such a loss by itself.';
}

/**
 * The entry with its ids as the object's findings stand now: one that is gone is left out, and a fight takes the place
 * of those that it replaced. It also claims its first rounds, which were no finding when they happened.
 */
export function linkedTo(findings: Finding[], entry: TimelineEntry): TimelineEntry {
  if (!entry.findings && findings.length === 0) return entry;
  const current = (id: string): string | undefined =>
    findings.find((one) => one.id === id || one.supersedes?.some((single) => single.id === id))?.id;
  const citing = findings.filter(({ auditIDs }) => auditIDs.includes(entry.auditID));
  const fightOver = ({ path, is }: ShownVerdict): Finding | undefined =>
    citing.find((one) => one.rule === 'field-fight' && is !== 'excused' && path.startsWith(one.path));
  const ids = [...(entry.findings ?? []).flatMap((id) => current(id) ?? []), ...citing.map(({ id }) => id)];
  return {
    ...entry,
    verdicts: entry.verdicts?.map((verdict) => {
      const finding = (verdict.finding && current(verdict.finding)) ?? fightOver(verdict)?.id;
      const isGone = verdict.finding && !finding;
      return { ...verdict, finding, ...(isGone && { reason: `${verdict.reason} ${FINDING_IS_GONE}` }) };
    }),
    findings: someOrNone([...new Set(ids)].sort()),
  };
}

const someOrNone = <Item>(items: Item[]): Item[] | undefined => (items.length > 0 ? items : undefined);

/** Not cut inside a word, since half a credential would not be recognised by a later redaction. */
const firstWords = (text: string, length: number): string =>
  text.length <= length ? text : `${text.slice(0, text.lastIndexOf(' ', length) + 1)}…`;
