// A history as stores keep it: a checkpoint, and a window of recent writes. Writes that leave the window are kept
// apart for a while, in segments, which only a late event reads.

import { type PackedWrite, unpack } from '../history/packing.ts';
import type { Write } from '../model/write.ts';
import type { Reported } from './coverage.ts';
import type { StoredCheckpoint } from './stored-checkpoint.ts';
import type { Cutoff } from './window.ts';

/** What the writes before a window have left behind. */
export interface Start extends Cutoff {
  checkpoint?: StoredCheckpoint;
}

export interface SegmentRef {
  id: string;
  /** Its length as JSON. */
  size: number;
}

/** Late writes keep coming, and each batch of them has all that follows it audited again. So they are gathered first. */
export interface Backlog {
  /** How many writes were last audited again, and when, in epoch milliseconds. */
  cost: number;
  auditedAt: number;
  /** The writes that have waited since. Each batch is a segment without a checkpoint, which leads to the one before. */
  waiting?: { previous: SegmentRef; writes: number; size: number; lastAt: number };
}

/** A change to its shape, the checkpoint's included, needs a new `format` and a migration. */
export interface StoredHistory extends Start {
  /** The segment that holds the last writes of the checkpoint, if they were kept. */
  previous?: SegmentRef;
  backlog?: Backlog;
  /** A store migrates an earlier one as it reads it. */
  format: number;
  /** The `JUDGEMENT` that made its findings. Format 1 had none. */
  judgement?: number;
  window: PackedWrite[];
  /** For each write of the window; `null` for one that has no timeline entry of its own. */
  reported: (Reported | null)[];
  /** A digest of each finding, by id. */
  findings: Record<string, string>;
  /** An id is made from a path, in which a key may have been hashed since. The stored ids, by those that result now. */
  keptIds?: Record<string, string>;
}

/** The history as it was when these writes were its window, less its findings. */
export type Segment = StoredHistory;

/** A segment's id is new whenever it is written, so one that a history names never changes under it. */
export interface SegmentChanges {
  added: { id: string; json: string }[];
  /** The ids of those that the history no longer leads to. */
  replaced: string[];
}

/** Writes that joined the end of a window, and the findings from then on. */
export type Addition = Pick<StoredHistory, 'window' | 'reported' | 'findings' | 'backlog'>;

/** A whole history as JSON, or an addition to the one that was stored before. */
export interface HistoryPart {
  json: string;
  isWhole: boolean;
}

export const FORMAT = 3;

/** Raise it in a release that judges the same writes differently, so that the difference wakes nobody. */
export const JUDGEMENT = 2;

export const EMPTY_HISTORY: StoredHistory = {
  format: FORMAT,
  judgement: JUDGEMENT,
  closedUntil: '',
  window: [],
  reported: [],
  findings: {},
};

export function withAdditions(history: StoredHistory, additions: Addition[]): StoredHistory {
  return {
    ...history,
    window: history.window.concat(...additions.map(({ window }) => window)),
    reported: history.reported.concat(...additions.map(({ reported }) => reported)),
    findings: (additions.at(-1) ?? history).findings,
    backlog: (additions.at(-1) ?? history).backlog,
  };
}

export const windowOf = ({ window, checkpoint }: StoredHistory): Write[] => unpack(window, checkpoint?.version?.object);
