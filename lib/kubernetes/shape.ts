import { isField, type Path } from '../json/path.ts';
import type { ObjectRef } from '../model/write.ts';
import { RESOURCES, TYPES } from './shapes.generated.ts';

/** How one value of a built-in kind merges, from Kubernetes' OpenAPI. Scalars and plain maps have no shape. */
export interface Shape {
  /** How server-side apply treats the list. Absent when the value is no list. */
  list?: 'atomic' | 'set' | 'map';
  /** What identifies an entry of a `map` list. */
  keys?: string[];
  /** A strategic patch merges this list instead of replacing it. */
  merges?: boolean;
  /** What a strategic patch matches entries by. It can be coarser than `keys`: a port, without its protocol. */
  mergeKey?: string;
  /** A strategic patch replaces this object instead of merging it. */
  replaces?: boolean;
  /** kubectl's apply clears the fields of this object, or of each entry, that the manifest lacks. */
  retainsKeys?: boolean;
  /** Server-side apply gives the whole object to one manager. */
  atomicMap?: boolean;
  /** Names the type that holds the shapes of its fields, or of its entries' fields. */
  of?: string;
}

const METADATA_ONLY: Shape = { of: 'PartialObjectMetadata' };

const resources = new Map(Object.entries(RESOURCES).map(([name, of]): [string, Shape] => [name, { of }]));
const groups = new Set([...resources.keys()].map((name) => name.slice(0, name.indexOf('/'))));

/** Of a custom resource, and of a built-in kind that Kubernetes has since removed, only `metadata` is known. */
export function shapeOf({ group, resource }: ObjectRef): Shape {
  return resources.get(`${group}/${resource}`) ?? METADATA_ONLY;
}

/** The shape of a field of an object, of a map, or of each entry of a list. */
export function fieldShape(shape: Shape | undefined, name: string): Shape | undefined {
  const fields = shape?.of === undefined ? undefined : TYPES[shape.of];
  return fields && (Object.hasOwn(fields, name) ? fields[name] : fields['*']);
}

/** The shape of what lies at a path, or of the list that holds it. */
export const shapeAt = (object: ObjectRef, path: Path): Shape | undefined =>
  path.filter(isField).reduce<Shape | undefined>((at, segment) => fieldShape(at, segment.slice(2)), shapeOf(object));

/** A custom resource's group must hold a dot, so `extensions` and other former groups count too. */
export function isBuiltIn({ group }: ObjectRef): boolean {
  return groups.has(group) || !group.includes('.');
}
