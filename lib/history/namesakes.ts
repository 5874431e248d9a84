// Plain logs do not name their cluster. Read together, they hold objects of one name that live at the same time.

import { groupBy } from '../json/group-by.ts';
import { textAt } from '../json/value.ts';
import { NO_VERSION } from '../model/note.ts';
import { succeeded, type Write } from '../model/write.ts';
import { distinct, versionOf } from './order.ts';
import { MOST_CLOCK_ERROR_MS } from './restore.ts';
import { compareResourceVersions } from './version.ts';

const showsLife = (write: Write): boolean => Boolean(write.uid) && succeeded(write) && !write.dryRun && !write.watched;

/** The note of a creation names no version. */
const versionsOf = (writes: Write[]): string[] =>
  writes.flatMap((write) => versionOf(write) ?? []).filter((version) => version !== NO_VERSION);

/** Takes the writes to two uids, by time. The second's do not begin before the first's. */
function liveAtOnce(first: Write[], second: Write[]): boolean {
  const [{ time, response }, last] = [second[0] as Write, first.at(-1) as Write];
  const msAfter = (write: Write | undefined): number => Date.parse(time) - Date.parse(write?.time ?? '');
  const riseFrom = (writes: Write[]): number =>
    compareResourceVersions(versionsOf(second)[0] ?? '', versionsOf(writes).at(-1) ?? '0');
  // A creationTimestamp is cut to the second.
  const createdBy = Date.parse(textAt(response, 'metadata', 'creationTimestamp') ?? '') + 1000;
  // With no overlap, only a lower version tells, and only if it comes too soon for a restore or a rebuilt cluster.
  if (time > last.time && !(createdBy < Date.parse(last.time)))
    return riseFrom(first) < 0 && msAfter(last) < MOST_CLOCK_ERROR_MS;
  // A slow response, or a clock that is off, lets a successor appear a little before the deletion that made room.
  const deletion = first.findIndex(({ verb }) => verb === 'delete');
  const isLater = time > (first[0] as Write).time && riseFrom(first.slice(0, deletion + 1)) > 0;
  return !(isLater && msAfter(first[deletion]) > -MOST_CLOCK_ERROR_MS);
}

/** Deals the writes to one name out to histories, in each of which one uid follows another. Nearly always there is one. */
export class Namesakes {
  /** For each history, the writes to its latest uid in the last chunk that had any. */
  readonly #latest: Write[][] = [];

  /** Takes chunks in rough time order, and returns the writes of each by the number of their history. */
  split(chunk: readonly Write[]): Map<number, Write[]> {
    const byTime = distinct(chunk);
    const places = new Map<string | undefined, number>();
    const placeOf = (uid: string | undefined): number => this.#latest.findIndex(([write]) => write?.uid === uid);
    const lives = [...groupBy(byTime.filter(showsLife), ({ uid }) => uid)];
    // Those that go on from the chunk before come first, since a new one is compared with them.
    const isNew = ([uid]: (typeof lives)[number]): boolean => placeOf(uid) < 0;
    for (const [uid, writes] of [...lives.filter((life) => !isNew(life)), ...lives.filter(isNew)]) {
      const free = (): number => this.#latest.findIndex((other) => !liveAtOnce(other, writes));
      const place = [placeOf(uid), free(), this.#latest.length].find((index) => index >= 0) as number;
      this.#latest[place] = writes;
      places.set(uid, place);
    }
    if (this.#latest.length < 2) return new Map([[0, byTime]]);

    // A write that names no uid goes where its sender last wrote, or else where anyone did.
    const bySender = new Map<string, number>();
    let last = 0;
    return groupBy(byTime, ({ uid, user, pod }) => {
      last = places.get(uid) ?? bySender.get(`${user} ${pod}`) ?? last;
      bySender.set(`${user} ${pod}`, last);
      return last;
    });
  }
}
