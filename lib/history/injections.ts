// What one webhook added and a later one took out again. Neither the request nor the response holds it.
import { type Change, field, isIndex, type Path, segmentOf } from '../json/path.ts';
import { equal, isObject, itemsOf, type Json, own } from '../json/value.ts';
import { FREE_MAPS } from '../kubernetes/lists.ts';
import type { Write } from '../model/write.ts';
import { targetOf } from '../patch/json-pointer.ts';
import type { Author } from './author.ts';

export interface UndoneInjection extends Change {
  victim: Author;
  /** The one that undid it. */
  webhook: string | undefined;
}

export function undoneInjections({ mutations = [], response }: Write): UndoneInjection[] {
  if (mutations.length < 2 || !response) return [];
  return mutations.flatMap(({ webhook, patch = [] }, turn) =>
    patch
      .flatMap(additionsBy)
      .filter(([steps, value]) => !isIn(response, steps, value))
      .flatMap(([steps, value]) => {
        const later = mutations.slice(turn + 1).findLast((other) => other.patch?.some((step) => undoes(step, steps)));
        if (!later || later.webhook === webhook) return [];
        return { path: pathOf(steps, value, response), before: value, victim: { webhook }, webhook: later.webhook };
      }),
  );
}

/** Each entry, key or field that an operation adds. */
function additionsBy(operation: Json): [string[], Json][] {
  const [steps, value] = [targetOf(operation), own(operation, 'value')];
  if (own(operation, 'op') !== 'add' || !value) return [];
  if (Array.isArray(value)) return value.map((item) => [[...steps, '-'], item]);
  if (isObject(value) && FREE_MAPS.has(steps.at(-1) ?? ''))
    return Object.entries(value).map(([key, item]) => [[...steps, key], item]);
  return [[steps, value]];
}

/** Any index fits, since lists shift between one webhook and the next. A value that was edited is still there. */
function isIn(node: Json | undefined, [step, ...rest]: string[], value: Json): boolean {
  if (step === undefined) return node !== undefined;
  if (!Array.isArray(node)) return node !== undefined && isIn(own(node, step), rest, value);
  if (rest.length > 0) return node.some((item) => isIn(item, rest, value));
  const key = keyOf(value);
  return node.some((item) => (key ? own(item, key) === own(value, key) : equal(item, value)));
}

const keyOf = (entry: Json): string | undefined =>
  ['name', 'key', 'containerPort'].find((key) => own(entry, key) !== undefined);

/** A label or annotation that is removed by name was a message to the later webhook. */
function undoes(operation: Json, added: string[]): boolean {
  const [op, steps] = [own(operation, 'op'), targetOf(operation)];
  const covers = steps.every((step, i) => step === added[i] || (isIndex(step) && isIndex(added[i])));
  if (op === 'remove') return covers && !FREE_MAPS.has(steps.at(-2) ?? '');
  return covers && (op === 'replace' || (op === 'add' && !isIndex(steps.at(-1))));
}

function pathOf([step, ...rest]: string[], value: Json, node: Json | undefined): Path {
  if (step === undefined) return [];
  if (!isIndex(step)) return [field(step), ...pathOf(rest, value, own(node, step))];
  const entry = rest.length === 0 ? value : (itemsOf(node)[Number(step)] ?? step);
  const key = keyOf(entry);
  return [segmentOf(entry, key ? [key] : undefined), ...pathOf(rest, value, entry)];
}
