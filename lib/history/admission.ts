import { type Change, endsInList, fitsPointer, formatPath, isField, type Path, selector } from '../json/path.ts';
import { dig, isObject, type Json, type JsonObject, own, textAt } from '../json/value.ts';
import { DERIVED, PLUGINS, SERVER_KEYS } from '../kubernetes/server.ts';
import { isBuiltIn } from '../kubernetes/shape.ts';
import { isRespelling } from '../kubernetes/spelling.ts';
import { UNKNOWN } from '../model/party.ts';
import type { Mutation, Write } from '../model/write.ts';
import { parsePointer } from '../patch/json-pointer.ts';
import { coversPath } from '../text/pattern.ts';
import { type Author, SERVER } from './author.ts';
import type { Mark } from './ledger.ts';

/** Where a version differs from what its request asked for, and who made it so. */
export interface Admitted extends Change {
  author: Author;
  /** The operation of the webhook's logged patch that did it. */
  operation?: Json;
}

export function admit(write: Write, change: Change, after: JsonObject): Admitted {
  // Later webhooks have the last word.
  for (const { webhook, plugin, patch } of write.mutations?.toReversed() ?? []) {
    const operation = patch?.findLast((step) => touches(step, change.path));
    if (operation) return { author: webhook ? { webhook } : { plugin }, operation, ...change };
  }
  const plugin = write.code === 201 ? pluginOf(write, change.path, after) : undefined;
  const unlogged = write.mutations?.filter((mutation) => !mutation.patch) ?? [];
  const author = plugin ? { plugin } : mutatorAmong(unlogged);
  return { author: author ?? (isBeyondDefaulting(write, change) ? POLICY : SERVER), ...change };
}

export const admissionMark = ({ author, before }: Admitted, requester: Author): Mark => ({
  author,
  displaced: { author: requester, value: before },
});

/** Admission that leaves no trace in the log, as a MutatingAdmissionPolicy does. */
export const POLICY: Author = { plugin: UNKNOWN };

/** Defaulting fills in empty fields. It replaces no value, and adds no label, ConfigMap key or entry of a list. */
export function isBeyondDefaulting({ object, verb }: Write, { path, before, after }: Change): boolean {
  if (after === undefined || path[0] === 'f:status' || path.some((segment) => DERIVED.has(segment))) return false;
  if (before) return typeof before !== 'object' && !isRespelling(before, after);
  const [map = '', key = ''] = path.slice(-2).map((segment) => segment.slice(2));
  if (map === 'labels' || map === 'annotations') return !SERVER_KEYS.test(key);
  // A created object of a built-in kind is logged with its defaults.
  const isAddedToTemplate = path.includes('f:template') && (verb === 'create' || endsInList(path));
  return isBuiltIn(object) && (path[0] === 'f:data' || isAddedToTemplate);
}

/** Without their patches, the log cannot tell which of several webhooks did what. */
export function mutatorAmong(mutations: Mutation[] | undefined): Author | undefined {
  const webhooks = new Set(mutations?.flatMap(({ webhook }) => webhook ?? []));
  return webhooks.size > 0 ? { webhook: [...webhooks].join(' or ') } : undefined;
}

function pluginOf({ object }: Write, path: Path, after: JsonObject): string | undefined {
  const limited = dig(after, 'metadata', 'annotations', 'kubernetes.io/limit-ranger') !== undefined;
  const plugins = PLUGINS.get(object.resource);
  if (!limited && !plugins) return undefined;
  const text = formatPath(path);
  if (limited && coversPath('spec.*ontainers[*].resources', text)) return 'LimitRanger';
  return plugins?.find(([pattern]) => coversPath(pattern, text))?.[1];
}

/**
 * Indexes in a webhook's patch refer to an object that is never logged, since plugins and other webhooks ran before
 * it. So any index fits a list entry, and an entry that the operation adds must bear the right keys.
 */
function touches(operation: Json, path: Path): boolean {
  const op = own(operation, 'op');
  const pointer = parsePointer(textAt(operation, 'path') ?? '');
  if (!pointer || op === 'test' || !fitsPointer(path, pointer)) return false;
  const last = path[pointer.length - 1];
  if (op !== 'add' || last === undefined || isField(last)) return true;
  const keys = selector(last);
  const value = own(operation, 'value');
  return isObject(keys) ? Object.keys(keys).some((key) => own(value, key) === keys[key]) : keys === value;
}
