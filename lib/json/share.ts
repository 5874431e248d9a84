// A version of an object is mostly the version before it. Once the two hold the very same parts where they are equal,
// whatever compares them stops at those parts, and what was worked out for one need not be worked out again.
// Nothing may change a value that has been through here.

import { isObject, type Json, type JsonObject, own, setOwn } from './value.ts';

/** For each part that two values share, the answers to what has been asked of it. */
const answers = new WeakMap<object, Map<string, Json> | undefined>();

/** Hears of each part that the earlier value has nothing like, and of how deep it lies. */
type OnNew = (part: Json, depth: number) => void;

/** A value equal to `later`, made of the parts of `earlier` where it can be. It changes neither. */
export const share = (earlier: Json | undefined, later: Json, onNew: OnNew): Json =>
  noted(shared(earlier, later, onNew, 0), earlier);

function shared(earlier: Json | undefined, later: Json, onNew: OnNew, depth: number): Json {
  if (earlier === later) return earlier;
  if (Array.isArray(earlier) && Array.isArray(later)) {
    const items = later.map((item, i) => shared(earlier[i], item, onNew, depth + 1));
    const isSame = items.length === earlier.length && items.every((item, i) => item === earlier[i]);
    return isSame ? earlier : items.map((item, i) => noted(item, earlier[i]));
  }
  if (isObject(earlier) && isObject(later)) return sharedMembers(earlier, later, onNew, depth);
  onNew(later, depth);
  return later;
}

/** Most objects that it meets are equal, and for those it builds nothing. */
function sharedMembers(earlier: JsonObject, later: JsonObject, onNew: OnNew, depth: number): JsonObject {
  let changed: Map<string, Json> | undefined;
  let size = 0;
  for (const key in later) {
    size += 1;
    const value = later[key] as Json;
    if (value === earlier[key]) continue;
    const old = own(earlier, key);
    const member = shared(old, value, onNew, depth + 1);
    if (member !== old) changed = (changed ?? new Map()).set(key, member);
  }
  if (!changed && size === Object.keys(earlier).length) return earlier;
  const object = { ...later };
  for (const key in later) {
    if (typeof later[key] !== 'object') continue;
    const old = earlier[key] as Json;
    setOwn(object, key, changed?.has(key) ? (changed.get(key) as Json) : noted(old, old));
  }
  return object;
}

function noted(part: Json, earlier: Json | undefined): Json {
  if (part === earlier && typeof part === 'object' && part !== null && !answers.has(part)) answers.set(part, undefined);
  return part;
}

export const isShared = (part: Json): boolean => answers.has(part as object);

/** Answers each question about a shared part once. The answer is then shared too. */
export function once(part: Json, question: string, answer: () => Json): Json {
  const known = answers.get(part as object) ?? new Map<string, Json>();
  if (!known.has(question)) {
    const value = answer();
    answers.set(part as object, known.set(question, noted(value, value)));
  }
  return known.get(question) as Json;
}
