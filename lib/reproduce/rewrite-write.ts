// One walk over every place in which a write spells out a part of its object, so that all of them change alike.

import { parseJson } from '../input/damage.ts';
import { entry, field, isField, member, selector } from '../json/path.ts';
import { isObject, itemsOf, type Json, type JsonObject, own, setOwn } from '../json/value.ts';
import { LAST_APPLIED } from '../kubernetes/server.ts';
import type { Write } from '../model/write.ts';
import { isDirective, PATCH, RETAIN_KEYS } from '../patch/directives.ts';
import { formatPointer, parsePointer } from '../patch/json-pointer.ts';

/** The names of the fields that lead to a value. It passes through lists, and so stands for each of their entries. */
export type Trail = readonly string[];
export type Scalar = string | number | boolean | null;

export interface Rewriter {
  /** The new name of the trail's last field. Nothing drops the field. */
  key?(trail: Trail): string | undefined;
  value?(value: Scalar, trail: Trail): Scalar;
}

/** A whole object, or a patch of any type. */
export const rewriteBody = (body: Json, rewriter: Rewriter): Json =>
  Array.isArray(body) ? new Walk(rewriter).operations(body) : new Walk(rewriter).value(body, []);

export function rewriteWrite(write: Write, rewriter: Rewriter): Write {
  const { request, response, managedFields, mutations, note } = write;
  const walk = new Walk(rewriter);
  return {
    ...write,
    request: request && rewriteBody(request, rewriter),
    response: response && (walk.value(response, []) as JsonObject),
    managedFields: managedFields && walk.managedFields(managedFields),
    note: note && {
      ...note,
      before: note.before && (walk.value(note.before, []) as JsonObject),
      after: note.after && (walk.value(note.after, []) as JsonObject),
      managedFields: note.managedFields && walk.managedFields(note.managedFields),
    },
    mutations: mutations
      ?.map((step) => ({ ...step, patch: step.patch && walk.operations(step.patch) }))
      .filter(({ patch }) => patch?.length !== 0),
  };
}

class Walk {
  readonly #rewriter: Rewriter;

  constructor(rewriter: Rewriter) {
    this.#rewriter = rewriter;
  }

  #key(trail: Trail): string | undefined {
    return this.#rewriter.key ? this.#rewriter.key(trail) : trail.at(-1);
  }

  value(value: Json, trail: Trail): Json {
    if (Array.isArray(value)) return value.map((item) => this.value(item, trail));
    if (isObject(value)) return this.#members(value, trail);
    const manifest = trail.at(-1) === LAST_APPLIED && typeof value === 'string' && parseJson(value);
    if (isObject(manifest)) return `${JSON.stringify(this.value(manifest, []))}\n`;
    return this.#rewriter.value ? this.#rewriter.value(value, trail) : value;
  }

  #members(object: JsonObject, trail: Trail): JsonObject {
    const result: JsonObject = {};
    for (const [key, value] of Object.entries(object)) {
      if (key === PATCH) result[key] = /^(delete|replace)$/.test(`${value}`) ? value : 'merge';
      else if (key === RETAIN_KEYS)
        result[key] = itemsOf(value).flatMap((name) => this.#key([...trail, `${name}`]) ?? []);
      else {
        const directive = isDirective(key) ? key.slice(0, key.indexOf('/') + 1) : '';
        const inner = [...trail, key.slice(directive.length)];
        const name = this.#key(inner);
        if (name !== undefined) setOwn(result, directive + name, this.value(value, inner));
      }
    }
    return result;
  }

  operations(operations: Json[]): Json[] {
    return operations.flatMap((operation): Json[] => {
      const [op, value] = [own(operation, 'op'), own(operation, 'value')];
      const path = this.#pointer(own(operation, 'path'));
      const from = op === 'move' || op === 'copy' ? this.#pointer(own(operation, 'from')) : null;
      if (!path || from === undefined || !/^(add|remove|replace|move|copy|test)$/.test(`${op}`)) return [];
      const rest = {
        ...(from && { from: from.text }),
        ...(value !== undefined && { value: this.value(value, path.trail) }),
      };
      return [{ op: `${op}`, path: path.text, ...rest }];
    });
  }

  #pointer(pointer: Json | undefined): { text: string; trail: Trail } | undefined {
    const steps = typeof pointer === 'string' ? parsePointer(pointer) : undefined;
    if (!steps) return undefined;
    const trail: string[] = [];
    for (const [i, step] of steps.entries()) {
      if (/^(\d{1,4}|-)$/.test(step)) continue;
      trail.push(step);
      const name = this.#key([...trail]);
      if (name === undefined) return undefined;
      steps[i] = name;
    }
    return { text: formatPointer(steps), trail };
  }

  managedFields(entries: JsonObject[]): JsonObject[] {
    return entries.flatMap((held) => {
      const { manager, operation, subresource, apiVersion, time, fieldsType, fieldsV1 } = held;
      const owned = isObject(fieldsV1) && this.#owned(fieldsV1, []);
      const rest: JsonObject = JSON.parse(
        JSON.stringify({ manager, operation, subresource, apiVersion, time, fieldsType }),
      );
      return owned ? [{ ...rest, fieldsV1: owned }] : [];
    });
  }

  /** Nothing, if all that it owned is dropped: an empty set would claim the field that holds it. */
  #owned(set: JsonObject, trail: Trail): JsonObject | undefined {
    const result: JsonObject = {};
    for (const [segment, inner] of Object.entries(set)) {
      const below = isField(segment) ? [...trail, segment.slice(2)] : trail;
      const name = this.#segment(segment, below);
      const owned = name !== undefined && isObject(inner) && this.#owned(inner, below);
      if (owned) setOwn(result, name, owned);
    }
    return Object.keys(result).length > 0 || Object.keys(set).length === 0 ? result : undefined;
  }

  #segment(segment: string, trail: Trail): string | undefined {
    if (segment === '.') return segment;
    if (isField(segment)) {
      const name = this.#key(trail);
      return name === undefined ? undefined : field(name);
    }
    if (parseJson(segment.slice(2)) === undefined) return undefined;
    const by = this.value(selector(segment), trail);
    return segment.startsWith('k:') && isObject(by) ? entry(by) : member(by);
  }
}
