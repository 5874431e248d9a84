// An argument is hashed after `--token`, and readable without it. A plain word equals its own keyed hash, so before two
// versions are compared, each word that one of them shows and the other hashes is hashed in both.

import { parseJson } from '../input/damage.ts';
import { isField, isIndex, type Path, segmentOf } from '../json/path.ts';
import { rewriteAt, rewriteItems, rewriteMembers } from '../json/rewrite.ts';
import { equal, isObject, itemsOf, type Json, type JsonObject, own, textAt } from '../json/value.ts';
import { LAST_APPLIED } from '../kubernetes/server.ts';
import { succeeded, type Write } from '../model/write.ts';
import { applyJsonPatch } from '../patch/json-patch.ts';
import { stepInto, targetOf } from '../patch/json-pointer.ts';
import { hashLines, isRedacted } from '../redact/hashes.ts';
import { keyring } from '../redact/keyring.ts';
import { EMPTY_LEDGER, type Ledger, type Mark, marksIn, withMarks } from './ledger.ts';
import type { ObjectState } from './state.ts';

type Hash = (text: string) => string;
/** By the name of a field: each line or item that is readable, with its hashed twin. */
type Twins = Map<string, Map<string, string>>;

/** Both are returned as they are, unless they spell one value in two ways. */
export function spelledAlike<Logged extends Write>(state: ObjectState, logged: Logged): [ObjectState, Logged] {
  const { version } = state;
  const key = logged.redactionKey ?? version?.redactionKey;
  const hash = key !== undefined && (version?.redactionKey ?? key) === key && keyring.get(key);
  if (!version || !hash) return [state, logged];
  const twins: Twins = new Map();
  findTwins(version.object, logged.response, { field: '', ledger: state.ledger, hash, twins });
  if (twins.size === 0) return [state, withTestsOf(version.object, logged, hash)];

  const object = hashed(version.object, '', twins) as JsonObject;
  const marks = marksIn(state.ledger).map(([path, mark]) => [path, hashedMark(mark, fieldOf(path), twins)] as const);
  const { request, response, mutations } = logged;
  const write = {
    ...logged,
    request: Array.isArray(request) ? hashedPatch(request, twins) : request && hashed(request, '', twins),
    response: response && (hashed(response, '', twins) as JsonObject),
    mutations: mutations?.map((step) => ({ ...step, patch: step.patch && hashedPatch(step.patch, twins) })),
    redactionKey: key,
  };
  const ledger = withMarks(EMPTY_LEDGER, marks);
  return [{ ...state, version: { ...version, object, redactionKey: key }, ledger }, withTestsOf(object, write, hash)];
}

interface Search {
  field: string;
  /** Of the place at hand. A value may come back that only its mark remembers. */
  ledger?: Ledger;
  hash: Hash;
  twins: Twins;
}

function findTwins(held: Json | undefined, written: Json | undefined, search: Search): void {
  const { field, ledger } = search;
  if (written === undefined || (held === undefined && !ledger) || equal(held, written)) return;
  const { previous, displaced, claims = [] } = ledger?.mark ?? {};
  for (const earlier of [previous, displaced?.value, ...claims.map(({ value }) => value)])
    findTwins(earlier, written, { ...search, ledger: undefined });

  if (isObject(written)) {
    for (const key in written)
      findTwins(own(held, key), written[key], { ...search, field: key, ledger: ledger?.below?.get(`f:${key}`) });
  } else if (field === LAST_APPLIED) {
    const [was, is] = [held, written].map((text) => parseJson(`${text}`) as Json | undefined);
    if (isObject(is)) findTwins(was, is, { ...search, ledger: undefined });
  } else if (Array.isArray(written) && typeof written[0] !== 'string') {
    const entries = new Map(itemsOf(held).map((entry, i) => [textAt(entry, 'name') ?? i, entry]));
    for (const [i, entry] of written.entries()) {
      const name = textAt(entry, 'name');
      const below = name === undefined ? undefined : ledger?.below?.get(segmentOf(entry, ['name']));
      findTwins(entries.get(name ?? i), entry, { ...search, ledger: below });
    }
  } else pairLines([held ?? []].flat(), [written].flat(), search);
}

/** What a line of YAML gives as its value. */
const VALUE = /^(\s*(?:- +)?(?:["']?[\w./-]+["']?:\s+)?["']?)(.*?)(["']?,?)$/;

/** A twin stands on the side that lacks its word. A user and a password that are the same word are no twins. */
function pairLines(a: Json[], b: Json[], { field, hash, twins }: Search): void {
  const surplus = new Map<string, number>();
  const linesOf = (text: Json): string[] => (typeof text === 'string' ? text.split('\n') : []);
  for (const line of a.flatMap(linesOf)) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of b.flatMap(linesOf)) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  const changed = [...surplus].filter(([, count]) => count !== 0);
  if (!changed.some(([line]) => isRedacted(line))) return;
  for (const [line, count] of changed) {
    const [, lead = '', value = '', end = ''] = VALUE.exec(line) ?? [];
    const text = line.trim();
    const spellings = [hash(line), line.replace(text, () => hash(text)), lead + hash(value) + end];
    const twin = spellings.find((spelling) => (surplus.get(spelling) ?? 0) * count < 0);
    if (twin) twins.set(field, (twins.get(field) ?? new Map()).set(line, twin));
  }
}

function hashed(value: Json, field: string, twins: Twins): Json {
  if (Array.isArray(value)) return rewriteItems(value, (item) => hashed(item, field, twins));
  if (isObject(value)) return rewriteMembers(value, (member, key) => hashed(member, key, twins));
  if (typeof value !== 'string') return value;
  const manifest = field === LAST_APPLIED && (parseJson(value) as Json | undefined);
  if (manifest) {
    const copy = hashed(manifest, '', twins);
    return copy === manifest ? value : `${JSON.stringify(copy)}\n`;
  }
  const known = twins.get(field);
  return known ? value.replace(/^.+$/gm, (line) => known.get(line) ?? line) : value;
}

const fieldOf = (path: Path): string => path.findLast(isField)?.slice(2) ?? '';

const fieldOfOperation = (operation: Json): string => targetOf(operation).findLast((step) => !isIndex(step)) ?? '';

const hashedPatch = (operations: Json[], twins: Twins): Json[] =>
  operations.map((operation) =>
    rewriteAt(operation, ['value'], (value) => hashed(value, fieldOfOperation(operation), twins)),
  );

function hashedMark(mark: Mark, field: string, twins: Twins): Mark {
  const { previous, displaced, claims } = mark;
  return {
    ...mark,
    previous: previous && hashed(previous, field, twins),
    displaced: displaced && { ...displaced, value: displaced.value && hashed(displaced.value, field, twins) },
    claims: claims?.map((claim) => ({ ...claim, value: hashed(claim.value, field, twins) })),
  };
}

/**
 * A patch's `test` is hashed in doubt, since the response may no longer have its value. It passed, so it takes the
 * spelling that `held` has there.
 */
function withTestsOf<Logged extends Write>(held: JsonObject, write: Logged, hash: Hash): Logged {
  const { request } = write;
  if (!Array.isArray(request) || !succeeded(write) || !request.some(testsText)) return write;
  let draft: Json | undefined = held;
  let done = 0;
  const operations = rewriteItems(request, (operation, i) => {
    if (!testsText(operation)) return operation;
    // Earlier operations may have shifted the list.
    const earlier = request.slice(done, i).filter((other) => own(other, 'op') !== 'test');
    [draft, done] = [draft && earlier.length > 0 ? applyJsonPatch(draft, earlier) : draft, i];
    const found = targetOf(operation).reduce(stepInto, draft);
    const isTwin =
      typeof found === 'string' && hashLines(found, hash) === hashLines(`${own(operation, 'value')}`, hash);
    return isTwin ? rewriteAt(operation, ['value'], () => found) : operation;
  });
  return operations === request ? write : { ...write, request: operations };
}

const testsText = (operation: Json): boolean =>
  own(operation, 'op') === 'test' && textAt(operation, 'value') !== undefined;
