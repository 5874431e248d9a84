// Judges a write that was only tried, as the next one in its object's history.
import { authorOfManager, isController, isKnown, sameAuthor } from '../history/author.ts';
import { Authorship } from '../history/authorship.ts';
import { diff } from '../history/diff.ts';
import { type Marked, markAt, withMarks } from '../history/ledger.ts';
import { isLoss } from '../history/overwrite.ts';
import { Request } from '../history/request.ts';
import { type Clues, mayBeInjected, unrecordedMark } from '../history/unrecorded.ts';
import { givesWayToStranger } from '../history/unsigned.ts';
import { isFinalizer, isTerminating, resourceVersionIn, type Version, versionAfter } from '../history/version.ts';
import { formatPath } from '../json/path.ts';
import { isObject, type JsonObject } from '../json/value.ts';
import { DERIVED } from '../kubernetes/server.ts';
import { managerOf } from '../model/actor.ts';
import type { Finding } from '../model/finding.ts';
import type { Settings } from '../model/settings.ts';
import { succeeded, type Write } from '../model/write.ts';
import { ManagedFields } from '../patch/managed-fields.ts';
import type { AuditedStep, Auditor } from './auditor.ts';
import { passOver } from './pass.ts';
import { EMPTY_HISTORY, type StoredHistory } from './stored-history.ts';

export interface DryRun {
  /** What a log or store has of the object, if anything. */
  history: Write[] | StoredHistory;
  /** The live object, as a listed version. */
  live: Write;
  /** The dry run, which was made on exactly that version. */
  write: Write;
  /** What the write's manifest would become if the object were created now. */
  recreated?: JsonObject;
}

export interface Prediction {
  findings: Finding[];
  /** False if the dry run's answer does not show what the write does to the object. */
  isJudged: boolean;
  /** The paths of values that would go, and may be anyone's. */
  ofUnknownAuthor: string[];
  /** The paths of values that count as the writer's own, though a webhook may have set them. `recreated` would tell. */
  maybeInjected: string[];
}

export function predict(dryRun: DryRun, settings: Settings): Prediction {
  const { history, live, write } = dryRun;
  // A refusal that would be the same every time need not be waited for to repeat.
  const atOnce = { ...settings, thresholds: { ...settings.thresholds, rejectedWrites: 1 } };
  const [stored, logged] = Array.isArray(history) ? [EMPTY_HISTORY, history] : [history, []];
  const { auditor } = passOver([stored], logged, atOnce).window;
  auditor.step(live);
  const maybeInjected = completeAuthors(auditor, dryRun);
  const step = auditor.step({ ...asNextVersion(write), forecast: true });
  const findings = auditor.findings().filter((one) => one.auditIDs.includes(write.auditID));
  return {
    findings: findings.map((finding) => asForecast(finding, dryRun)),
    isJudged: succeeded(write) ? !step.afterGap && step.outcome !== 'unseen' : findings.length > 0,
    ofUnknownAuthor: unattributedIn(step),
    maybeInjected,
  };
}

/** Marks the values at stake of which the history does not tell. Returns those that remain in doubt. */
function completeAuthors(auditor: Auditor, { live, write, recreated }: DryRun): string[] {
  // A log may have this very version, without its managedFields.
  const version = versionAfter(live, undefined) as Version;
  const { state } = auditor;
  const authorship = new Authorship(state.ledger, version);
  const result = succeeded(write) ? versionAfter(write, version)?.object : undefined;
  const after = result ?? new Request(write, write.sentAs ?? 'ambiguous', version.object).asked;
  const clues: Clues = { live, authorship, writer: authorOfManager(managerOf(write)), result, recreated };
  const atStake = diff(live.object, version.object, after, [authorship.managed, new ManagedFields(write.managedFields)])
    .filter(({ path, before }) => before !== undefined && !path.some((segment) => DERIVED.has(segment)))
    .filter(({ path }) => !isKnown(markAt(state.ledger, path).author))
    // A refused apply has no result, and what it leaves out it does not remove.
    .filter((change) => result || write.sentAs !== 'apply' || change.after !== undefined);
  const marks = atStake.flatMap((change): Marked[] => {
    const mark = unrecordedMark(change, clues);
    return mark ? [[change.path, mark]] : [];
  });
  auditor.state = { ...state, version, ledger: withMarks(state.ledger, marks) };
  return atStake.filter((change) => mayBeInjected(change, clues)).map(({ path }) => formatPath(path));
}

/** A dry run answers with the resourceVersion that it started from, as a write that changed nothing does. */
function asNextVersion(write: Write): Write {
  const { response, subresource } = write;
  if (!response || !isObject(response.metadata)) return write;
  const follows = resourceVersionIn(response);
  return {
    ...write,
    response: { ...response, metadata: { ...response.metadata, resourceVersion: `after ${follows}` } },
    // A watch shows whole objects, and a Scale is none.
    watched: subresource === 'scale' ? undefined : { follows },
  };
}

function unattributedIn(step: AuditedStep): string[] {
  const { excused, request, write, before, changes, earlier, author } = step;
  const ofNobody = excused
    .filter((lost) => lost.verdict.reason === 'author-unknown' && isLoss(lost))
    .filter((lost) => !request.names(lost) || (isFinalizer(write, lost.path) && isTerminating(before)));
  // Operators share field managers, so one's name on a finalizer of another domain proves nothing.
  const ofNamesake = changes.filter((change) => {
    if (change.after !== undefined || !isFinalizer(write, change.path) || !isController(author)) return false;
    const mark = earlier?.markAt(change.path);
    return mark?.origin === 'inferred' && sameAuthor(mark.author, author) && givesWayToStranger(change, step);
  });
  return [...ofNobody, ...ofNamesake].map(({ path }) => formatPath(path));
}

/** Nothing is lost yet, so there is nothing to restore, and no audit event to look up. */
function asForecast(finding: Finding, { live, write }: DryRun): Finding {
  const { advice, setting, instead } = finding.fix;
  return {
    ...finding,
    fix: { advice, setting, instead },
    evidence: { ...finding.evidence, resourceVersion: resourceVersionIn(live.response) },
    auditIDs: finding.auditIDs.filter((id) => id !== write.auditID),
  };
}
