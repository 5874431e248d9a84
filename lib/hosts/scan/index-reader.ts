import { readSync } from 'node:fs';
import { CAUSES, parseJson, Unreadable } from '../../input/damage.ts';
import { readEvent } from '../../input/event.ts';
import { extentOf } from '../../input/json-extent.ts';
import { formatPosition } from '../../input/record-reader.ts';
import { sharing } from '../../input/sharing.ts';
import { normalTime } from '../../input/time.ts';
import { byText, isObject, type Json, type JsonObject, textAt } from '../../json/value.ts';
import type { Write } from '../../model/write.ts';
import type { Redactor } from '../../redact/redactor.ts';
import { bytesIn, type Listing, takeGroups } from './catalog.ts';
import { DamageSample } from './damage-sample.ts';
import { readSpool } from './spool.ts';
import type { IndexHandle, Source } from './write-index.ts';

const BYTES_AT_ONCE = 1024 * 1024;
/** A group with more text than this is parsed a part at a time. */
const PART_BYTES = 4 * 1024 * 1024;

export const isLong = (group: Listing[]): boolean => bytesIn(group) > PART_BYTES;

/** A line that is not JSON may still start with a whole event, if the next record lost its beginning. */
function leadingEvent(line: Buffer): JsonObject {
  const event = parseJson(line.toString('utf8', 0, extentOf(line, 0, line.length).end));
  if (!isObject(event)) throw new Unreadable(CAUSES.broken);
  return event;
}

/** Turns the entries of an index into writes. */
export class IndexReader {
  readonly damage = new DamageSample();
  /** Entries that the first pass counted as events, and that turn out to be none. */
  falseEvents = 0;
  readonly #index: IndexHandle;
  readonly #redactor: Pick<Redactor, 'write'>;

  constructor(index: IndexHandle, redactor: Pick<Redactor, 'write'>) {
    this.#index = index;
    this.#redactor = redactor;
  }

  /** The next groups that no thread has taken; none once all are. */
  take(): Listing[][] {
    return takeGroups(this.#index.catalog, BYTES_AT_ONCE);
  }

  /** The writes of one group: all at once or, if they are too many to hold, in parts that are in time order. */
  parts(group: Listing[]): Iterable<Write[]> {
    return isLong(group) ? this.#inParts(group) : [this.#writesOf(group)];
  }

  *#inParts(group: Listing[]): Generator<Write[]> {
    let part: Listing[] = [];
    let bytes = 0;
    for (const entry of this.#inTimeOrder(group)) {
      if (bytes > PART_BYTES) {
        yield this.#writesOf(part);
        [part, bytes] = [[], 0];
      }
      part.push(entry);
      bytes += entry.length;
    }
    yield this.#writesOf(part);
  }

  #writesOf(entries: Listing[]): Write[] {
    const redactor = sharing(this.#redactor);
    return entries.flatMap((entry) => this.#writesIn(entry, redactor));
  }

  #inTimeOrder(group: Listing[]): Listing[] {
    const times = group.map((entry) => {
      const record = parseJson(this.#bytesOf(entry).toString()) as Json | undefined;
      const time = this.#sourceOf(entry).isParsed
        ? textAt(record, 'time')
        : (textAt(record, 'stageTimestamp') ?? textAt(record, 'requestReceivedTimestamp'));
      return { entry, time: normalTime(time ?? '') ?? '' };
    });
    return times.sort((a, b) => byText(a.time, b.time)).map(({ entry }) => entry);
  }

  #sourceOf({ source }: Listing): Source {
    return this.#index.sources[source] as Source;
  }

  /** A file that has shrunk gives fewer. */
  #bytesOf(entry: Listing): Buffer {
    const { storage } = this.#sourceOf(entry);
    if (typeof storage !== 'number') return readSpool(storage, entry.offset, entry.length);
    const bytes = Buffer.allocUnsafe(entry.length);
    return bytes.subarray(0, readSync(storage, bytes, 0, entry.length, entry.offset));
  }

  #writesIn(entry: Listing, redactor: Pick<Redactor, 'write'>): Write[] {
    const bytes = this.#bytesOf(entry);
    const text = bytes.toString();
    const { cluster, isParsed } = this.#sourceOf(entry);
    if (isParsed) return [redactor.write(JSON.parse(text))];
    try {
      const event = parseJson(text);
      const { writes, damage } = readEvent(isObject(event) ? event : leadingEvent(bytes), cluster, redactor);
      if (damage || !event) this.#report(entry, damage ?? CAUSES.notJson);
      return writes;
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      this.#report(entry, error.message);
      this.falseEvents += 1;
      return [];
    }
  }

  #report(entry: Listing, cause: string): void {
    const { input, within } = this.#sourceOf(entry);
    this.damage.add({ place: `${input}, ${formatPosition(entry)}${within}`, cause });
  }
}
