// Compares two `spec.versions` of a CRD by what they mean for its objects.

import { entry, field, fields, formatPath, type Path } from '../json/path.ts';
import { canonical, equal, isObject, itemsOf, type Json, own, textAt } from '../json/value.ts';
import type { ShownChange } from '../model/finding.ts';
import { clipBoth } from './shown.ts';

type Meaning = NonNullable<ShownChange['meaning']>;
type Value = Json | undefined;

export interface SchemaChange extends ShownChange {
  meaning: Meaning;
}

export const MEANINGS: Meaning[] = ['removed', 'tightened', 'loosened', 'added', 'cosmetic'];

const LOWER_BOUNDS = new Set(['minimum', 'minLength', 'minItems', 'minProperties']);
const UPPER_BOUNDS = new Set(['maximum', 'maxLength', 'maxItems', 'maxProperties']);
const PERMISSIONS = new Set(['nullable', 'x-kubernetes-preserve-unknown-fields', 'x-kubernetes-int-or-string']);
const NOTES = new Set(['description', 'title', 'example', 'externalDocs']);
const SUBSCHEMAS = new Set(['items', 'additionalProperties']);
/** What leaving the keyword out means. */
const IMPLIED = new Map<string, Json>([
  ['x-kubernetes-list-type', 'atomic'],
  ['x-kubernetes-map-type', 'granular'],
  ['minLength', 0],
  ['minItems', 0],
  ['minProperties', 0],
]);
const VALUE_LENGTH = 300;

const keysOf = (...values: Value[]): string[] =>
  [...new Set(values.flatMap((value) => (isObject(value) ? Object.keys(value) : [])))].sort();

/** Those that matter come first. */
export function compareVersions(before: Value, after: Value): SchemaChange[] {
  const nameOf = (version: Json): string => textAt(version, 'name') ?? '';
  const changes = [...new Set([...itemsOf(before), ...itemsOf(after)].map(nameOf))].flatMap((name) => {
    const [was, is] = [before, after].map((versions) => itemsOf(versions).find((version) => nameOf(version) === name));
    return compareVersion([...fields('spec', 'versions'), entry({ name })], was, is);
  });
  return changes.sort((a, b) => MEANINGS.indexOf(a.meaning) - MEANINGS.indexOf(b.meaning));
}

const told = (path: Path, meaning: Meaning | undefined, before: Value, after: Value): SchemaChange[] =>
  meaning ? [{ path: formatPath(path), ...clipBoth({ before, after }, VALUE_LENGTH), meaning }] : [];

/** Each member that differs: its key, its path and its two values. */
const differing = (path: Path, before: Value, after: Value): [string, Path, Value, Value][] =>
  keysOf(before, after)
    .filter((key) => !equal(own(before, key), own(after, key)))
    .map((key) => [key, [...path, field(key)], own(before, key), own(after, key)]);

function compareVersion(path: Path, before: Value, after: Value): SchemaChange[] {
  if (!before || !after) return told(path, after ? 'added' : 'removed', own(before, 'name'), own(after, 'name'));
  return differing(path, before, after).flatMap(([key, at, was, is]) => {
    if (key === 'schema') return compareSchema(at, own(was, 'openAPIV3Schema'), own(is, 'openAPIV3Schema'));
    if (key !== 'served' && key !== 'subresources') return told(at, 'cosmetic', was, is);
    const isLess = key === 'served' ? !is : keysOf(was).some((name) => own(is, name) === undefined);
    return told(at, isLess ? 'removed' : 'added', was, is);
  });
}

/** Paths name the object's own fields, without the `properties` between them. */
function compareSchema(path: Path, before: Value, after: Value): SchemaChange[] {
  const removal = own(after, 'x-kubernetes-preserve-unknown-fields') ? 'loosened' : 'removed';
  const compareProperty = ([, at, was, is]: [string, Path, Value, Value]): SchemaChange[] =>
    was === undefined || is === undefined
      ? told(at, is === undefined ? removal : 'added', was, is)
      : compareSchema(at, was, is);
  return differing(path, before, after).flatMap(([key, at, was, is]) => {
    if (key === 'properties') return differing(path, was, is).flatMap(compareProperty);
    if (SUBSCHEMAS.has(key) && isObject(was) && isObject(is)) return compareSchema(at, was, is);
    return told(at, meaningOf(key, was ?? IMPLIED.get(key), is ?? IMPLIED.get(key)), was, is);
  });
}

/** Nothing, if the two mean the same. A constraint that cannot be compared counts as tighter. */
function meaningOf(keyword: string, before: Value, after: Value): Meaning | undefined {
  if (keyword === 'default') return after === undefined ? 'removed' : 'added';
  if (equal(before, after) || [before, after].every((value) => value === false || value === undefined))
    return undefined;
  if (NOTES.has(keyword)) return 'cosmetic';
  if (PERMISSIONS.has(keyword)) return after ? 'loosened' : 'tightened';
  if (SUBSCHEMAS.has(keyword)) return after ? 'added' : 'removed';
  if (keyword === 'x-kubernetes-map-type') return 'cosmetic';
  if (keyword === 'x-kubernetes-list-type') return after === 'atomic' ? 'loosened' : 'tightened';
  if (!after && after !== 0) return 'loosened';
  if (keyword === 'format' && before === 'int32' && after === 'int64') return 'loosened';
  if (keyword === 'type' && before === 'integer' && after === 'number') return 'loosened';
  const isBound = LOWER_BOUNDS.has(keyword) || UPPER_BOUNDS.has(keyword);
  if (isBound && typeof before === 'number' && typeof after === 'number')
    return after > before === LOWER_BOUNDS.has(keyword) ? 'tightened' : 'loosened';
  return Array.isArray(after) ? meaningOfSet(keyword, before, after) : 'tightened';
}

const ALTERNATIVES = new Set(['enum', 'anyOf', 'oneOf']);

function meaningOfSet(keyword: string, before: Value, after: Json[]): Meaning | undefined {
  const identity = (item: Json): string => textAt(item, 'rule') ?? canonical(item);
  const [was, is] = [new Set(itemsOf(before).map(identity)), new Set(after.map(identity))];
  const [gained, lost] = [[...is].some((item) => !was.has(item)), [...was].some((item) => !is.has(item))];
  if (!gained && !lost) {
    const reordered = equal(itemsOf(before).map(canonical).sort(), after.map(canonical).sort());
    return reordered ? undefined : 'cosmetic';
  }
  const tighter = ALTERNATIVES.has(keyword) ? lost || before === undefined : gained;
  return tighter ? 'tightened' : 'loosened';
}
