import { hash } from 'node:crypto';
import type { DroppedFindings } from '../findings/bounds.ts';
import { writeKey } from '../history/order.ts';
import { canonical } from '../json/value.ts';
import type { Finding } from '../model/finding.ts';
import type { Settings } from '../model/settings.ts';
import type { Write } from '../model/write.ts';
import type { Coverage } from './coverage.ts';
import { type Bookmark, canResume, capacityOf, passOver } from './pass.ts';
import { type Counted, Recount } from './recount.ts';
import {
  type Backlog,
  EMPTY_HISTORY,
  type HistoryPart,
  JUDGEMENT,
  type Segment,
  type SegmentChanges,
  type StoredHistory,
} from './stored-history.ts';
import { isInTimeline, linkedTo, timelineEntryOf } from './timeline.ts';
import type { TimelineEntry } from './timeline-entry.ts';
import { toStore } from './to-store.ts';

/** The size at which a window is cut short whatever the settings say. */
export const MOST_WINDOW_BYTES = 8 * 2 ** 20;

export interface Advance {
  history: StoredHistory;
  bookmark?: Bookmark;
  /** The least that a store has to write to hold it. */
  part: HistoryPart;
  segments: SegmentChanges;
  /** False when every write was a repeat or too late: there is nothing to store but `coverage.tooLate`. */
  changed: boolean;
  /** All that hold now, with absolute counts. */
  findings: Finding[];
  /** The ids of those that are new or have changed. */
  touched: string[];
  /** The ids of those that a late event has disproved, or a fight has replaced. */
  withdrawn: string[];
  /** Those of `touched` and `withdrawn` that no new write has changed, but only an upgrade of patchwatch. */
  rejudged: string[];
  /** All that the history has had no room for. */
  dropped: DroppedFindings[];
  /** The writes that were looked at, repeats included. */
  evaluated: Pick<Counted, 'write' | 'is'>[];
  /** New or re-evaluated entries. */
  timeline: TimelineEntry[];
  /** The keys of entries that no longer exist: watched versions that have since been joined to their writes. */
  retracted: string[];
  /** To be added to the totals. A count is negative where a late event has changed an earlier answer. */
  coverage: Coverage;
  /** False once the object is deleted. */
  live: boolean;
}

/** What a host may know besides the stored history. */
export interface AtHand {
  /** The segments that late writes belong in, oldest first. */
  reopened?: Segment[];
  /** It counts only if the pass that left it also left this very history. */
  bookmark?: Bookmark;
  /** Takes the place of the history's own. */
  backlog?: Backlog | null;
}

/**
 * Adds one object's writes, in any order and with repeats, to its history. It changes no argument. Those from before
 * the window are too late, unless `reopen` has fetched the segments that they belong in.
 */
export function advance(
  stored: StoredHistory | undefined,
  writes: readonly Write[],
  settings: Settings,
  atHand: AtHand = {},
): Advance {
  const known = stored ?? EMPTY_HISTORY;
  const { reopened = [], bookmark: last, backlog = known.backlog } = atHand;
  const parts = [...reopened, known];
  const { closedUntil } = reopened[0] ?? known;
  const timely = writes.filter(({ time }) => time > closedUntil);
  const fits = last?.history === known && last.settings === settings && reopened.length === 0;
  const resumed = fits && canResume(last, timely) ? last : undefined;
  const pass = passOver(parts, timely, settings, resumed);
  const { auditor, cutoff } = pass.window;

  const findings = auditor.findings();
  const digests = Object.fromEntries(findings.map((finding) => [finding.id, digestOf(finding)]));

  const recount = new Recount(pass, parts);
  const facts = { findings: digests, backlog: backlog ?? undefined };
  const { history, part, segments, bases } = toStore(parts, pass, recount, facts, resumed);
  const size = (resumed?.size ?? 0) + part.json.length;
  const fitting = Math.ceil((history.window.length * MOST_WINDOW_BYTES) / size / 2);
  if (size > MOST_WINDOW_BYTES && fitting < Math.min(history.window.length, capacityOf(settings.history))) {
    const shorter = { ...settings.history, minWrites: fitting, maxWrites: fitting };
    return advance(known, writes, { ...settings, history: shorter }, atHand);
  }

  const coverage = recount.coverage();
  coverage.tooLate = writes.filter(({ time, watched }) => !watched && time <= closedUntil).length;
  const touched = Object.keys(digests).filter((id) => digests[id] !== known.findings[id]);
  const withdrawn = Object.keys(known.findings).filter((id) => !digests[id] && !auditor.droppedIds.includes(id));
  const upgraded =
    known.judgement === JUDGEMENT ? undefined : passOver([known], [], settings).window.auditor.findings();
  return {
    history,
    // A watched version is joined to its audit event, which may come at any later time.
    bookmark: pass.writes.some((write) => write.watched)
      ? undefined
      : { history, settings, checkpoint: auditor.checkpoint(), cutoff, bases, size },
    part,
    segments,
    changed: recount.writes.some(({ isNew }) => isNew),
    findings,
    touched,
    withdrawn,
    rejudged: upgraded ? [...touched, ...withdrawn].filter((id) => newsOf(upgraded, id) === newsOf(findings, id)) : [],
    dropped: auditor.dropped,
    evaluated: recount.writes,
    timeline: pass.steps
      .slice(recount.firstChanged)
      .filter(isInTimeline)
      .map((step) => linkedTo(findings, timelineEntryOf(step, writeKey(recount.of(step.write).write)))),
    retracted: recount.writes.filter(({ was, is }) => was && !is).map(({ write }) => writeKey(write)),
    coverage,
    live: auditor.state.version !== undefined,
  };
}

function newsOf(findings: Finding[], id: string): string | undefined {
  const finding = findings.find((one) => one.id === id);
  return finding && [finding.count, finding.severity, finding.harm?.time].join();
}

const digestOf = (finding: Finding): string =>
  hash('sha256', canonical(JSON.parse(JSON.stringify(finding))), 'base64url').slice(0, 12);
