import type { DroppedFindings } from '../findings/bounds.ts';
import type { Ignored } from '../findings/ignore.ts';
import type { Damaged } from '../input/damage.ts';
import { groupBy } from '../json/group-by.ts';
import { byText } from '../json/value.ts';
import { type Platform, platformOf } from '../kubernetes/platforms.ts';
import { isAuditedKind } from '../kubernetes/relevance.ts';
import type { Recording } from '../model/note.ts';
import type { Settings } from '../model/settings.ts';
import { SEVERITIES } from '../model/severity.ts';
import { objectKey } from '../model/write.ts';
import { WRITE_TYPES, type WriteType } from '../model/write-type.ts';
import { type Coverage, recordingOf, type WriteCount } from './coverage.ts';

export interface ClientWrites {
  user: string;
  client: string;
  writes: number;
  /** Only the types that it used. */
  byType: Partial<Record<WriteType, number>>;
}

/** A kind that the rules would check, if the log held its bodies. */
export interface BlindSpot extends Recording {
  group: string;
  resource: string;
  writes: number;
  withoutBodies: number;
}

/** A file that gave no event, in a scan whose other files did. */
export interface UnusableInput {
  input: string;
  /** Completes "It seems to be ...". */
  seems: string;
}

export interface Summary {
  /** Records read: reads, early stages and repeats included. */
  events: number;
  /** Distinct writes of every kind, dry runs and refusals included. */
  writes: number;
  /** Damaged records. */
  unreadable: number;
  writesWithoutBodies: number;
  /** Those of them that the record policy noted. */
  writesRecorded: number;
  byType: Record<WriteType, number>;
  /** Busiest first. */
  byClient: ClientWrites[];
  /** Largest first. */
  blindSpots: BlindSpot[];
  /** Places where a history shows that the log lacks a write. */
  gaps: number;
  /** Writes so far out of order, in a very long history, that they could not be checked. */
  tooLate: number;
  /** The least findings of objects that have too many, worst first. */
  dropped: DroppedFindings[];
  /** Present if the settings have entries under `ignore`: how many findings they left out, and how many each covers. */
  ignored?: { findings: number; byEntry: number[] };
  clusters: string[];
  /** Present if the log shows that it came from one such platform. */
  platform?: Platform;
  /** The first few damaged records. */
  damaged: Damaged[];
  unusableInputs: UnusableInput[];
}

export type Reading = Pick<Summary, 'events' | 'unreadable' | 'clusters' | 'damaged' | 'unusableInputs'> & {
  /** Those that the envelopes showed. */
  platforms?: Iterable<Platform>;
};

const total = (counts: WriteCount[], of: 'writes' | 'withoutBodies' | 'recorded' = 'writes'): number =>
  counts.reduce((sum, count) => sum + (count[of] ?? 0), 0);

/** In the order of their keys, so that ties fall the same way on every run. */
function grouped(counts: WriteCount[], keyOf: (count: WriteCount) => string): [WriteCount, ...WriteCount[]][] {
  return [...groupBy(counts, keyOf)].sort(([a], [b]) => byText(a, b)).map(([, group]) => group);
}

const byType = (counts: WriteCount[]): [WriteType, number][] =>
  WRITE_TYPES.map((type) => [type, total(counts.filter((count) => count.type === type))]);

export function summarize(reading: Reading, { counts, gaps, tooLate }: Coverage, dropped: DroppedFindings[]): Summary {
  const { events, unreadable, clusters, damaged, unusableInputs } = reading;
  const byClient = grouped(counts, ({ user, client }) => `${user}\n${client}`).map((own) => ({
    user: own[0].user,
    client: own[0].client,
    writes: total(own),
    byType: Object.fromEntries(byType(own).filter(([, writes]) => writes > 0)),
  }));
  const audited = counts.filter((count) => isAuditedKind(count));
  const kinds = grouped(audited, ({ group, resource }) => `${group}\n${resource}`).map((own) => ({
    group: own[0].group,
    resource: own[0].resource,
    writes: total(own),
    withoutBodies: total(own, 'withoutBodies'),
    ...recordingOf(own),
  }));
  const platform = platformOf(
    byClient.map(({ user }) => user),
    reading.platforms,
  );
  return {
    events,
    writes: total(counts),
    unreadable,
    writesWithoutBodies: total(counts, 'withoutBodies'),
    writesRecorded: total(counts, 'recorded'),
    byType: Object.fromEntries(byType(counts)) as Summary['byType'],
    byClient: byClient.sort((a, b) => b.writes - a.writes),
    blindSpots: kinds.filter((kind) => kind.withoutBodies > 0).sort((a, b) => b.withoutBodies - a.withoutBodies),
    gaps,
    tooLate,
    dropped: dropped.toSorted(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        byText(objectKey(a.cluster, a.object), objectKey(b.cluster, b.object)),
    ),
    clusters,
    ...(platform && { platform }),
    damaged,
    unusableInputs,
  };
}

export function countIgnored({ ignore }: Settings, ignored: Ignored): Pick<Summary, 'ignored'> {
  const byEntry = ignore.map((_, i) => ignored.filter((entries) => entries.includes(i)).length);
  return ignore.length > 0 ? { ignored: { findings: ignored.length, byEntry } } : {};
}
