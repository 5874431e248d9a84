// Two long values, cut down to what differs between them. They are compared whole and cut afterwards, and what both
// have is cut alike on both sides, so that a diff of the two excerpts shows nothing that did not happen.

import { groupBy } from '../json/group-by.ts';
import { canonical, equal, isObject, type Json, type JsonObject, own, setOwn } from '../json/value.ts';
import { sharedEnds, stretchesOf } from './stretches.ts';

export const CUT = '…';
export const NOT_KEPT = '… more differences were not kept';

/** About how many characters of what is alike stay beside a difference. */
const CONTEXT = 30;
/** However short a single value is kept, several differences should fit, and most entries of a list whole. */
const MORE_ROOM = 800;
const WHOLE_ENTRY = 400;

type Pair<Value = Json> = [before: Value, after: Value];

/** One place in two aligned lists. A side that has nothing there is undefined. */
type Row = Pair<Json | undefined>;

const LEFT_OUT: Row = [CUT, CUT];

/** Keeps the value's shape and about `length` characters of it. */
export function clip(value: Json, length: number): Json {
  let left = length;
  const cut = (part: Json): Json => {
    if (typeof part === 'string') {
      const room = Math.max(left, 40);
      left -= part.length + 2;
      return part.length > room ? part.slice(0, room) + CUT : part;
    }
    left -= 4;
    if (Array.isArray(part)) {
      const items: Json[] = [];
      for (const item of part) {
        if (left <= 0) return [...items, CUT];
        items.push(cut(item));
      }
      return items;
    }
    if (!isObject(part)) return part;
    const members: JsonObject = {};
    for (const key of Object.keys(part).sort()) {
      if (left <= 0) return { ...members, [CUT]: CUT };
      left -= key.length;
      setOwn(members, key, cut(part[key] as Json));
    }
    return members;
  };
  return cut(value);
}

/** Cuts one pair of values down to what differs. Two that each fit in `length` stay whole. */
export class Excerpt {
  /** About how many more characters the two sides may have together. */
  #room: number;

  constructor(private readonly length: number) {
    this.#room = 2 * length + MORE_ROOM;
  }

  of(before: Json, after: Json): Pair {
    const isShort = [before, after].every((value) => equal(clip(value, this.length), value));
    if (!isShort && !equal(before, after)) {
      if (typeof before === 'string' && typeof after === 'string') return this.#ofTexts(before, after);
      if (Array.isArray(before) && Array.isArray(after)) return this.#ofLists(before, after);
      if (isObject(before) && isObject(after)) return this.#ofObjects(before, after);
    }
    return [this.#alone(before), this.#alone(after)];
  }

  #shorten(value: Json): Json {
    return clip(value, Math.max(this.length, WHOLE_ENTRY));
  }

  #alone(value: Json): Json {
    const short = this.#shorten(value);
    this.#room -= JSON.stringify(short).length;
    return short;
  }

  #ofRow([before, after]: Row): Row {
    if (before !== undefined && after !== undefined) return this.of(before, after);
    return [before, after].map((value) => (value === undefined ? value : this.#alone(value))) as Row;
  }

  #ofObjects(before: JsonObject, after: JsonObject): Pair {
    const parts: Pair<JsonObject> = [{}, {}];
    let mark: string | undefined;
    for (const key of [...new Set([...Object.keys(before), ...Object.keys(after)])].sort()) {
      const row: Row = [own(before, key), own(after, key)];
      // A name says which entry this is.
      if (equal(...row) && key !== 'name') mark ??= CUT;
      else if (this.#room <= 0 && !equal(...row)) mark = NOT_KEPT;
      else {
        for (const [i, value] of this.#ofRow(row).entries())
          if (value !== undefined) setOwn(parts[i] as JsonObject, key, value);
        this.#room -= key.length;
      }
    }
    if (mark) for (const part of parts) part[CUT] = mark;
    return parts;
  }

  #ofLists(before: Json[], after: Json[]): Pair<Json[]> {
    const { rows, moves } = aligned(before, after);
    const moved = new Set(moves.flat());
    const differing = rows.filter((row) => !equal(...row));
    const kept = new Map<Row, Row>();
    // What went matters more than what came.
    const wentFirst = differing.toSorted((a, b) => Number(a[0] === undefined) - Number(b[0] === undefined));
    for (const row of wentFirst) if (this.#room > 0 && !moved.has(row)) kept.set(row, this.#ofRow(row));
    for (const places of moves) for (const [row, excerpt] of this.#ofMove(places)) kept.set(row, excerpt);

    const shown: Row[] = [];
    for (const [i, row] of rows.entries()) {
      const next = kept.get(row) ?? (kept.has(rows[i + 1] as Row) && isLead(row) ? row : LEFT_OUT);
      if (next !== LEFT_OUT || shown.at(-1) !== LEFT_OUT) shown.push(next);
    }
    if (kept.size < differing.length) shown.push([NOT_KEPT, NOT_KEPT]);
    return [sideOf(shown, 0), sideOf(shown, 1)];
  }

  /** What only moved shows in all its places or in none. One alone would say that it came or went. */
  #ofMove(places: Row[]): [place: Row, excerpt: Row][] {
    const [was = null, is = null] = [sideOf(places, 0)[0], sideOf(places, 1)[0]];
    if (this.#room <= 0) return [];
    if (places.length > 2) {
      const hasRoom = places.length * JSON.stringify(this.#shorten(was)).length <= this.#room;
      return hasRoom ? places.map((row) => [row, this.#ofRow(row)]) : [];
    }
    const [old, next] = this.of(was, is);
    return places.map((row) => [row, row[0] === undefined ? [undefined, next] : [old, undefined]]);
  }

  #ofTexts(before: string, after: string): Pair<string> {
    if (before.includes('\n') || after.includes('\n'))
      return this.#ofLists(before.split('\n'), after.split('\n')).map((lines) => lines.join('\n')) as Pair<string>;
    const stretches = stretchesOf(wordsOf(before), wordsOf(after), String);
    let [old, next] = ['', ''];
    for (const [i, stretch] of stretches.entries()) {
      const [went, came] = [stretch.before.join(''), stretch.after.join('')];
      if (stretch.isShared) {
        const context = endsOf(went, i > 0, i < stretches.length - 1);
        this.#room -= 2 * context.length;
        [old, next] = [old + context, next + context];
      } else if (this.#room <= 0 && i > 1) {
        return [old + NOT_KEPT, next + NOT_KEPT];
      } else {
        const words = this.#ofWords([...went], [...came]);
        [old, next] = [old + words[0], next + words[1]];
      }
    }
    return [old, next];
  }

  /** Letter by letter, since a word can be as long as a certificate. */
  #ofWords(before: string[], after: string[]): Pair<string> {
    const [start, end] = sharedEnds(before, after);
    const lead = endsOf(before.slice(0, start).join(''), false, true);
    const tail = endsOf(before.slice(before.length - end).join(''), true, false);
    const marked = (letters: string[]): string =>
      lead + this.#alone(letters.slice(start, letters.length - end).join('')) + tail;
    return [marked(before), marked(after)];
  }
}

const wordsOf = (text: string): string[] => text.split(/(?<=[\s,])/);

/** A text that both sides have, with only the ends that lie beside a difference. */
function endsOf(text: string, keepsStart: boolean, keepsEnd: boolean): string {
  const start = keepsStart ? text.slice(0, CONTEXT).replace(/\p{Cs}$/u, '') : '';
  const end = keepsEnd ? text.slice(-CONTEXT).replace(/^\p{Cs}/u, '') : '';
  return text.length > start.length + end.length + 1 ? start + CUT + end : text;
}

/** A flag says what the argument after it is, as a heading does for its line. */
const isLead = ([before, after]: Row): boolean =>
  typeof before === 'string' && before.length <= CONTEXT && before === after;

const sideOf = (rows: Row[], side: 0 | 1): Json[] => rows.map((row) => row[side]).filter((item) => item !== undefined);

const isNamed = (item: Json): boolean => own(item, 'name') !== undefined;

/** An entry with a name is the same entry whatever else it holds. */
const identityOf = (item: Json): string => canonical(isNamed(item) ? { name: own(item, 'name') as Json } : item);

/** An item shares a row with the one that took its place. `moves` has the rows of each item that went and came again. */
function aligned(before: Json[], after: Json[]): { rows: Row[]; moves: Row[][] } {
  const stretches = stretchesOf(before, after, identityOf);
  const [went, came] = (['before', 'after'] as const).map(
    (side) => new Set(stretches.flatMap((one) => (one.isShared ? [] : one[side].map(identityOf)))),
  ) as Pair<Set<string>>;
  const hasMoved = (item: Json): boolean => went.has(identityOf(item)) && came.has(identityOf(item));
  const standsAlone = (item: Json | undefined): boolean => item !== undefined && (isNamed(item) || hasMoved(item));

  const rows: Row[] = [];
  for (const { isShared, before: old, after: next } of stretches) {
    for (let [i, j] = [0, 0]; i < old.length || j < next.length; ) {
      if (!isShared && standsAlone(old[i])) rows.push([old[i++], undefined]);
      else if (!isShared && standsAlone(next[j])) rows.push([undefined, next[j++]]);
      else rows.push([old[i++], next[j++]]);
    }
  }
  const itemOf = ([old, next]: Row): Json => (old === undefined ? next : old) as Json;
  const moved = rows.filter((row) => row.includes(undefined) && hasMoved(itemOf(row)));
  return { rows, moves: [...groupBy(moved, (row) => identityOf(itemOf(row))).values()] };
}
