import { byText } from '../json/value.ts';
import { succeeded, type Write } from '../model/write.ts';
import { joinWatched } from './join.ts';
import { isAfterRestore, type Placed } from './restore.ts';
import { compareResourceVersions, isLastVersion, resourceVersionIn } from './version.ts';

/** The same for every delivery of one write, and in time order as text. */
export const writeKey = ({ time, auditID, verb }: Write): string => `${time} ${auditID} ${verb}`;

/** Of two deliveries of one event, one may have had its bodies cut. */
export const detailOf = ({ request, response }: Write): number =>
  Number(response !== undefined) * 2 + Number(request !== undefined);

/** Each write once, by time. */
export function distinct(writes: readonly Write[]): Write[] {
  if (writes.length < 2) return [...writes];
  const byKey = (a: Write, b: Write): number =>
    byText(a.time, b.time) || byText(a.auditID, b.auditID) || byText(a.verb, b.verb);
  return writes
    .toSorted((a, b) => byKey(a, b) || detailOf(b) - detailOf(a))
    .filter((write, i, sorted) => i === 0 || byKey(write, sorted[i - 1] as Write) !== 0);
}

/** Where the audited part of a history ends: all that the order of the rest depends on. Stores keep it. */
export interface Boundary {
  /** Of the last write that named a version. */
  uid?: string;
  resourceVersion?: string;
  tier?: number;
  /**
   * A slow write may be audited before a quicker one that was logged earlier. The quicker one then takes the slow one's
   * place in time. This maps its `writeKey` to the slow one's.
   */
  traded?: Record<string, string>;
}

interface Rank {
  write: Write;
  /** How many restores came before it. */
  epoch: number;
  incarnation: number;
  resourceVersion: string;
  /** Several writes can answer with one resourceVersion: the one that made it, no-ops, and the one that ends the object. */
  tier: number;
}

const byRank = (a: Rank, b: Rank): number =>
  a.epoch - b.epoch ||
  a.incarnation - b.incarnation ||
  compareResourceVersions(a.resourceVersion, b.resourceVersion) ||
  a.tier - b.tier;

/** The version that a write left, if its response names one. A note names the one before, which orders as well. */
export const versionOf = (write: Write): string | undefined =>
  succeeded(write) && !write.dryRun
    ? (resourceVersionIn(write.response) ?? (write.note?.after && write.note.follows))
    : undefined;

export const isBelow = (version: string | undefined, { resourceVersion }: Boundary = {}): boolean =>
  compareResourceVersions(version ?? '', resourceVersion ?? '') < 0;

/**
 * Takes distinct writes by time and puts them in the order in which the server applied them. Time alone is wrong
 * when a response is slow or API servers' clocks differ, so those that name a version trade places by it.
 */
export const inServerOrder = (byTime: Write[], start: Boundary = {}): Placed[] =>
  byVersion(byTime.some((write) => write.watched) ? distinct(joinWatched(byTime)) : byTime, start);

/** The same order, in which a watched version stays apart from the write that made it. */
export function byVersion(byTime: Write[], start: Boundary = {}): Placed[] {
  // The first since a restore is the first by version, which a slow response may keep from being the first by time.
  const sorted = ranksOf(byTime, start)
    .sort(byRank)
    .map(
      ({ write, epoch }, i, ranks): Placed =>
        epoch > (ranks[i - 1]?.epoch ?? 0) ? { ...write, afterRestore: true } : write,
    );
  let next = 0;
  return byPlace(byTime, start).map((write) => (versionOf(write) ? (sorted[next++] as Placed) : write));
}

/** Whether the writes' versions are all of one uid, with no restore among them. */
export function isOneLife(ordered: Placed[], start: Boundary = {}): boolean {
  const uid = start.uid ?? ordered.find(versionOf)?.uid;
  return ordered.every((write) => !write.afterRestore && (write.uid === uid || !versionOf(write)));
}

interface SeenVersion {
  resourceVersion: string;
  /** Absent for the boundary's version. */
  write?: Write;
}

function ranksOf(byTime: Write[], { uid, resourceVersion: first, traded = {} }: Boundary): Rank[] {
  // Numbered by time, because a rebuilt cluster counts its revisions anew.
  const incarnations = new Map<string | undefined, number>(first ? [[uid, 0]] : []);
  // Those since the last restore or creation, lowest first.
  let versions: SeenVersion[] = first ? [{ resourceVersion: first }] : [];
  let lastAt = timeIn(Object.values(traded).sort().at(-1) ?? '');
  let epoch = 0;
  const ranks: Rank[] = [];
  for (const write of byTime) {
    const resourceVersion = versionOf(write);
    if (!resourceVersion) continue;
    const above = versions.findLastIndex((other) => !isBelow(resourceVersion, other)) + 1;
    const restored = isRestored(write, versions[above], lastAt);
    if (restored) incarnations.clear();
    if (incarnations.has(write.uid)) versions.splice(above, 0, { resourceVersion, write });
    else {
      incarnations.set(write.uid, incarnations.size);
      versions = [{ resourceVersion, write }];
    }
    if (write.time > lastAt) lastAt = write.time;
    epoch += Number(restored);
    const incarnation = incarnations.get(write.uid) as number;
    ranks.push({ write, epoch, incarnation, resourceVersion, tier: tierOf(write, resourceVersion) });
  }
  return ranks;
}

function isRestored(write: Write, higher: SeenVersion | undefined, lastAt: string): boolean {
  if (!higher || write.code === 201) return false;
  // A watcher may lag behind the log, and one that starts again may list what is already known.
  if (write.watched && !(write.watched.follows && (higher.write?.watched ?? !higher.write))) return false;
  // Had it come before the boundary, it would have been put there.
  return !higher.write || isAfterRestore(write, higher.write, lastAt);
}

/** Whether the write's version puts it after one that is already placed. One that names no version goes by time. */
export function isAbove(write: Write, { resourceVersion, tier = 0 }: Boundary = {}): boolean {
  const version = versionOf(write);
  return !version || (compareResourceVersions(version, resourceVersion ?? '') || tierOf(write, version) - tier) >= 0;
}

const timeIn = (key: string): string => key.split(' ', 1)[0] as string;

const placeOf = (write: Write, { traded }: Boundary): string => traded?.[writeKey(write)] ?? writeKey(write);

const byPlace = (byTime: Write[], start: Boundary): Write[] =>
  start.traded ? byTime.toSorted((a, b) => byText(placeOf(a, start), placeOf(b, start))) : byTime;

export interface Cut {
  /** The writes before the cut, by time... */
  closed: Write[];
  /** ...and as they are to be audited. */
  inOrder: Placed[];
  closedUntil: string;
  boundary: Boundary;
  /** The rest, by time. `boundary` holds what their order depends on. */
  open: Write[];
}

/** Parts the `first` writes by version, at least one, from the rest. */
export function cutInOrder(byTime: Write[], first: Placed[], start: Boundary = {}): Cut {
  const count = first.length;
  const keys = count < byTime.length ? new Set(first.map(writeKey)) : undefined;
  // A long backlog is cut many times. Most of its writes are ruled out by their time, without making a key.
  const times = keys && new Set(first.map(({ time }) => time));
  const isClosed = (write: Write): boolean => !times || (times.has(write.time) && keys.has(writeKey(write)));
  const closed = byTime.filter(isClosed);

  const places = byPlace(byTime, start);
  const placeless = places.slice(0, count).filter((write) => !isClosed(write));
  const traded = places
    .slice(count)
    .filter((write) => start.traded || isClosed(write))
    .map((write) => [writeKey(isClosed(write) ? (placeless.shift() as Write) : write), placeOf(write, start)])
    .filter(([key, place]) => key !== place);
  const last = first.findLast(versionOf);
  return {
    closed,
    inOrder: closed.some((write) => write.watched) ? inServerOrder(closed, start) : first,
    closedUntil: timeIn(placeOf(places[count - 1] as Write, start)),
    boundary: {
      uid: (last ?? start).uid,
      resourceVersion: last ? versionOf(last) : start.resourceVersion,
      tier: last ? tierOf(last, versionOf(last) as string) : start.tier,
      traded: traded.length > 0 ? Object.fromEntries(traded) : undefined,
    },
    open: byTime.filter((write) => !isClosed(write)),
  };
}

function tierOf(write: Write, resourceVersion: string): number {
  if (write.code === 201) return 0;
  // It replaced this version, unless it deleted what was already terminating.
  if (write.note) return write.verb === 'delete' ? 4 : 5;
  if (write.response && isLastVersion(write, write.response)) return 3;
  return resourceVersionIn(write.request) === resourceVersion ? 2 : 1;
}
