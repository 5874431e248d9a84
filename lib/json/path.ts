import { canonical, equal, isObject, type Json, type JsonObject, own } from './value.ts';

/**
 * One step into an object, spelled as managedFields spell it: `f:name` is a field, `k:{"name":"app"}` the list
 * entry with those keys, `v:"text"` a member of a set. Unlike an index, it survives a list being reordered.
 */
export type PathSegment = string;
export type Path = readonly PathSegment[];

/** One field, list entry or set member that differs between two versions. An absent side did not exist. */
export interface Change {
  path: Path;
  before?: Json;
  after?: Json;
}

export const field = (name: string): PathSegment => `f:${name}`;
export const fields = (...names: string[]): Path => names.map(field);
export const member = (value: Json): PathSegment => `v:${canonical(value)}`;
export const entry = (keys: JsonObject): PathSegment => `k:${canonical(keys)}`;

export const isField = (segment: PathSegment): boolean => segment.startsWith('f:');

/** What a segment selects by: a field's name, an entry's keys or a member's value. */
export function selector(segment: PathSegment): Json {
  return isField(segment) ? segment.slice(2) : JSON.parse(segment.slice(2));
}

/** Where the entry or member sits in the list, or -1. */
export function indexIn(list: readonly Json[], segment: PathSegment): number {
  const by = selector(segment);
  if (typeof by !== 'object') return list.indexOf(by);
  if (!segment.startsWith('k:') || !isObject(by)) return list.findIndex((item) => equal(item, by));
  const keys = Object.keys(by);
  const exact = indexByKeys(list, by, keys);
  if (exact >= 0 || keys.length < 2) return exact;
  // A request may leave a key to its default, as a port does with its protocol.
  return list.findIndex(
    (item) =>
      keys.some((key) => own(item, key) !== undefined) &&
      keys.every((key) => own(item, key) === undefined || own(item, key) === own(by, key)),
  );
}

/** A list may have thousands of entries, each of which is looked up, so most are ruled out by one comparison. */
function indexByKeys(list: readonly Json[], by: JsonObject, keys: string[]): number {
  const [first = ''] = keys;
  const id = own(by, first);
  const isScalar = id !== undefined && typeof id !== 'object';
  for (let i = 0; i < list.length; i++) {
    if (isScalar && (list[i] as JsonObject | null)?.[first] !== id) continue;
    if (hasKeys(list[i], by, keys)) return i;
  }
  return -1;
}

const hasKeys = (item: Json | undefined, by: JsonObject, keys: string[]): boolean =>
  keys.every((key) => equal(own(item, key), own(by, key)));

/** Names a list item by the given keys, or as a whole. */
export function segmentOf(item: Json, keys: readonly string[] | undefined): PathSegment {
  if (!keys) return member(item);
  const present = keys.filter((key) => own(item, key) !== undefined).sort();
  return `k:{${present.map((key) => `${JSON.stringify(key)}:${canonical(own(item, key) as Json)}`)}}`;
}

export function childAt(value: Json | undefined, segment: PathSegment): Json | undefined {
  if (isField(segment)) return own(value, segment.slice(2));
  return Array.isArray(value) ? value[indexIn(value, segment)] : undefined;
}

export function valueAt(root: Json | undefined, path: Path): Json | undefined {
  return path.reduce(childAt, root);
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((segment, i) => segment === path[i]);
}

export const samePath = (a: Path, b: Path): boolean => a.length === b.length && startsWith(a, b);

/** The list or map that holds the path's last step. */
export const parentOf = (path: Path): Path => path.slice(0, -1);

export const endsInList = (path: Path): boolean => !isField(path.at(-1) ?? 'f:');

/** Whether a JSON pointer's step is a position in a list, or its end. */
export const isIndex = (step = ''): boolean => /^(\d+|-)$/.test(step);

/** Whether a JSON pointer's steps and the path agree as far as both go. Any index fits any list entry. */
export function fitsPointer(path: Path, steps: readonly string[]): boolean {
  return steps.every((step, i) => {
    const segment = path[i];
    return segment === undefined || (isField(segment) ? segment.slice(2) === step : isIndex(step));
  });
}

/** The longest path that all the given ones start with. */
export function commonPrefix([first = [], ...others]: Path[]): Path {
  const end = first.findIndex((segment, i) => others.some((other) => other[i] !== segment));
  return end < 0 ? first : first.slice(0, end);
}

/** The path as people read it: `spec.containers[name=app].image`, `metadata.labels[example.com/tier]`. */
export function formatPath(path: Path): string {
  return path.map((segment, i) => formatSegment(segment, i === 0)).join('');
}

function formatSegment(segment: PathSegment, first: boolean): string {
  const by = selector(segment);
  if (isField(segment) && /^[\w-]+$/.test(by as string)) return first ? `${by}` : `.${by}`;
  if (segment.startsWith('k:') && isObject(by)) {
    return `[${Object.entries(by).map(([key, value]) => `${key}=${spell(value)}`)}]`;
  }
  return `[${spell(by)}]`;
}

const spell = (value: Json): string => (typeof value === 'string' ? value : canonical(value));
