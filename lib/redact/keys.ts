// A credential may be the key of a map, as in a table of tokens or of URLs. It is hashed alike wherever a key is spelled.
import { LRUCache } from 'lru-cache';
import { rewriteItems } from '../json/rewrite.ts';
import { type Json, type JsonObject, setOwn } from '../json/value.ts';
import { hideAtPlaces, PLACES_IN_KEY } from './places.ts';
import { oncePerPolicy, type Policy } from './policy.ts';
import { hideWords } from './words.ts';

const SHORTEST_KEY = 'a://:p@h'.length;
const cleanKeys = new LRUCache<string, true>({ maxSize: 2_000_000, sizeCalculation: (_, key) => key.length + 64 });

/** In an object only a sure place counts, since paths are made to be read. */
export function redactKey(key: string, { credentials, hash, isInText }: Policy): string {
  if (credentials && isInText) return hideWords(hideAtPlaces(key, hash, PLACES_IN_KEY), hash);
  if (!credentials || key.length < SHORTEST_KEY || cleanKeys.has(key)) return key;
  const redacted = hideAtPlaces(key, hash, PLACES_IN_KEY);
  if (redacted === key) cleanKeys.set(key, true);
  return redacted;
}

export const redactPointer = (pointer: string, policy: Policy): string =>
  rewritePointer(pointer, (key) => redactKey(key, policy));

export function rewritePointer(pointer: string, rewrite: (key: string) => string): string {
  const redactStep = (step: string): string => {
    const key = step.replaceAll('~1', '/').replaceAll('~0', '~');
    const redacted = rewrite(key);
    return redacted === key ? step : redacted.replaceAll('~', '~0').replaceAll('/', '~1');
  };
  return pointer.split('/').map(redactStep).join('/');
}

/** Returns the very value if no key in it changes. */
export function redactKeys(value: Json, policy: Policy): Json {
  if (typeof value !== 'object' || value === null) return value;
  return oncePerPolicy(value, policy, 'keys', () => redactKeysIn(value, policy));
}

function redactKeysIn(value: JsonObject | Json[], policy: Policy): Json {
  if (Array.isArray(value)) return rewriteItems(value, (item) => redactKeys(item, policy));
  let object = value;
  for (const key in value) {
    const name = redactKey(key, policy);
    const member = redactMember(value, key, policy);
    if (name === key && member === value[key]) continue;
    if (object === value) object = { ...value };
    if (name !== key) delete object[key];
    setOwn(object, name, member);
  }
  return object;
}

/** Two members spell keys in their values: a directive of a strategic patch, and a JSON patch that an object holds. */
function redactMember(parent: JsonObject, key: string, policy: Policy): Json {
  const member = parent[key] as Json;
  if (key === '$retainKeys' && Array.isArray(member))
    return rewriteItems(member, (name) => (typeof name === 'string' ? redactKey(name, policy) : name));
  const isPointer = typeof member === 'string' && (key === 'path' || key === 'from') && 'op' in parent;
  return isPointer ? redactPointer(member, policy) : redactKeys(member, policy);
}
