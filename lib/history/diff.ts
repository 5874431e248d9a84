import { type Change, field, type Path, type PathSegment, segmentOf } from '../json/path.ts';
import { equal, isObject, itemsOf, type Json, type JsonObject, own } from '../json/value.ts';
import { CONVENTIONAL_KEYS } from '../kubernetes/lists.ts';
import { SERVER_METADATA } from '../kubernetes/server.ts';
import { fieldShape, isBuiltIn, type Shape, shapeOf } from '../kubernetes/shape.ts';
import type { ObjectRef } from '../model/write.ts';
import type { ManagedFields } from '../patch/managed-fields.ts';

export const isCrd = ({ group, resource }: ObjectRef): boolean =>
  resource === 'customresourcedefinitions' && group === 'apiextensions.k8s.io';

/** A CRD's `spec.versions`, which is compared by its meaning and as a whole. */
export const isSchema = (object: ObjectRef, path: Path): boolean =>
  isCrd(object) && path.length === 2 && path[0] === 'f:spec' && path[1] === 'f:versions';

/**
 * What differs between two versions: each change is a single value, or a whole list entry that came or went.
 * Null, an empty list and an empty map all count as absent, since the server turns each into the others.
 */
export function diff(
  object: ObjectRef,
  before: Json | undefined,
  after: Json | undefined,
  managed: ManagedFields[],
  opensEntries = false,
): Change[] {
  const changes: Change[] = [];

  function compare(path: Path, was: Json | undefined, is: Json | undefined, shape: Shape | undefined): void {
    const [a, b] = [was ?? undefined, is ?? undefined];
    if (a === b) return;
    if (isObject(a ?? {}) && isObject(b ?? {})) {
      for (const name of differingFields((a ?? {}) as JsonObject, (b ?? {}) as JsonObject))
        if (!isTheServers(path, name))
          compare([...path, field(name)], own(a, name), own(b, name), fieldShape(shape, name));
    } else if (Array.isArray(a ?? []) && Array.isArray(b ?? [])) compareLists(path, itemsOf(a), itemsOf(b), shape);
    else changes.push({ path, before: a, after: b });
  }

  function compareLists(list: Path, a: Json[], b: Json[], shape: Shape | undefined): void {
    if (a.length + b.length === 0) return;
    for (const keys of identitiesOf(list, [...a, ...b], shape)) {
      const [was, is] = [bySegment(a, keys), bySegment(b, keys)];
      if (!was || !is) continue;
      for (const segment of new Set([...was.keys(), ...is.keys()])) {
        const [old, next] = [was.get(segment), is.get(segment)];
        if (equal(old, next)) continue;
        if (opensEntries || (old !== undefined && next !== undefined)) compare([...list, segment], old, next, shape);
        else changes.push({ path: [...list, segment], before: old, after: next });
      }
      return;
    }
    changes.push({ path: list, before: a.length > 0 ? a : undefined, after: b.length > 0 ? b : undefined });
  }

  /** The ways to tell the list's entries apart, best first. `undefined` is by their whole value. */
  function identitiesOf(list: Path, items: Json[], shape: Shape | undefined): (string[] | undefined)[] {
    if (shape?.list === 'set' || list.at(-1) === 'f:finalizers') return [undefined];
    if (shape?.keys) return [shape.keys];
    if (isSchema(object, list)) return [];
    const keys = isBuiltIn(object) ? undefined : managed.map((fields) => fields.keysOf(list)).find(Boolean);
    if (keys) return [keys === 'set' ? undefined : keys];
    return CONVENTIONAL_KEYS.filter(([key = '']) => items.every((item) => typeof own(item, key) === 'string'));
  }

  compare([], before, after, shapeOf(object));
  return changes;
}

/** Every single value of an object, those inside list entries too. */
export const leavesOf = (object: ObjectRef, version: JsonObject, managed: ManagedFields): Change[] =>
  diff(object, undefined, version, [managed], true);

/** Sorted, so that a finding does not depend on how a platform or a store orders keys. */
function differingFields(before: JsonObject, after: JsonObject): string[] {
  const names: string[] = [];
  for (const name in before) if (!equal(before[name], own(after, name))) names.push(name);
  for (const name in after) if (!Object.hasOwn(before, name)) names.push(name);
  return names.sort();
}

const isTheServers = ({ length, 0: section }: Path, name: string): boolean =>
  length === 0
    ? name === 'apiVersion' || name === 'kind'
    : length === 1 && section === 'f:metadata' && SERVER_METADATA.has(name);

/** Nothing, if the keys do not tell the entries apart. */
function bySegment(list: Json[], keys: string[] | undefined): Map<PathSegment, Json> | undefined {
  const entries = new Map(list.map((item) => [segmentOf(item, keys), item]));
  return !keys || entries.size === list.length ? entries : undefined;
}
