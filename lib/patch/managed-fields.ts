import { parseJson } from '../input/damage.ts';
import { isField, type Path } from '../json/path.ts';
import { isObject, type Json, type JsonObject, own, textAt } from '../json/value.ts';

export interface ManagedEntry {
  manager: string;
  operation?: string;
  subresource?: string;
  time?: string;
  fieldsV1?: Json;
}

/** Who the API server says owns what. */
export class ManagedFields {
  #entries: ManagedEntry[] | undefined;

  constructor(private readonly logged: readonly JsonObject[] = []) {}

  get entries(): ManagedEntry[] {
    this.#entries ??= this.logged.map((entry) => ({
      manager: textAt(entry, 'manager') ?? '',
      operation: textAt(entry, 'operation'),
      subresource: textAt(entry, 'subresource'),
      time: textAt(entry, 'time'),
      fieldsV1: entry.fieldsV1,
    }));
    return this.#entries;
  }

  /** The managers of exactly this field or entry. */
  ownersOf(path: Path): ManagedEntry[] {
    return this.entries.filter(({ fieldsV1 }) => {
      const node = nodeAt(fieldsV1, path);
      return isObject(node) && (node['.'] !== undefined || Object.keys(node).length === 0);
    });
  }

  /** The managers of the path, of a part of it, or of the atomic list or map that holds it. */
  holdersOf(path: Path): ManagedEntry[] {
    const exact = this.ownersOf(path);
    if (exact.length > 0) return exact;
    const partial = this.entries.filter(({ fieldsV1 }) => nodeAt(fieldsV1, path) !== undefined);
    return partial.length > 0 ? partial : this.entries.filter((entry) => holdsWhole(entry, path));
  }

  /** The keys of a list's entries; `set` if it holds plain values; nothing if managedFields do not look into it. */
  keysOf(list: Path): string[] | 'set' | undefined {
    for (const { fieldsV1 } of this.entries) {
      const node = nodeAt(fieldsV1, list);
      const segment = isObject(node) ? Object.keys(node).find((key) => /^[kv]:/.test(key)) : undefined;
      if (segment?.startsWith('v:')) return 'set';
      const keys = segment && parseJson(segment.slice(2));
      if (isObject(keys)) return Object.keys(keys);
    }
    return undefined;
  }
}

/** Whether the manager owns a list or map above the path as one value. */
export function holdsWhole({ fieldsV1 }: ManagedEntry, path: Path): boolean {
  let node = fieldsV1;
  for (const [depth, segment] of path.entries()) {
    if (!isObject(node)) return false;
    if (depth > 0 && isField(path[depth - 1] ?? '') && Object.keys(node).length === 0) return true;
    node = own(node, segment);
  }
  return false;
}

const nodeAt = (fieldsV1: Json | undefined, path: Path): Json | undefined => path.reduce(own, fieldsV1);
