import { LRUCache } from 'lru-cache';
import { CAUSES, parseJson, Unreadable } from '../input/damage.ts';
import { MAX_DEPTH } from '../input/limits.ts';
import { field, formatPath } from '../json/path.ts';
import { rewriteAt, rewriteItems, rewriteMembers } from '../json/rewrite.ts';
import { isShared } from '../json/share.ts';
import { isObject, type Json, type JsonObject, own } from '../json/value.ts';
import { coversPath } from '../text/pattern.ts';
import { pointsElsewhere } from './credential-names.ts';
import { hashLines, isHash, WITHHELD } from './hashes.ts';
import { redactKeys } from './keys.ts';
import { type DataFields, oncePerPolicy, type Policy } from './policy.ts';
import { isSecret, type Role, roleOfItem, roleOfMember } from './roles.ts';
import { redactProse } from './text.ts';

/** Directives that hold keys or a strategy, never a value. */
const VALUELESS_DIRECTIVES = new Set(['$patch', '$retainKeys']);
/** Those of a Secret or ConfigMap, but for `metadata`, that hold no value. */
const OPEN_FIELDS = new Set(['kind', 'apiVersion', 'type', 'immutable', ...VALUELESS_DIRECTIVES]);
const LIST_DIRECTIVE = /^\$(setElementOrder|deleteFromPrimitiveList)\//;

/** A shorter annotation under the key of a manifest's copy is a checksum, a time or a count. */
const SHORTEST_PACKED_COPY = 65;
/** OpenShift, for one, copies a Secret's token to `openshift.io/token-secret.value`. */
const VALUE_COPY = /[./_-](value|password|token)$/i;

/** What identifies an object and its version stays readable, whatever a user's pattern covers. */
const IDENTITY = /^(kind$|apiVersion$|metadata\.(?!labels|annotations))/;

/**
 * Redacts a whole object, or a patch that has its shape. Nulls and directives survive. `result` is the object
 * that a patch led to.
 */
export function redactBody(body: Json, policy: Policy, result?: Json, depth = 0): Json {
  const withoutData = policy.data && isObject(body) ? redactData(body, policy.data, policy, depth) : body;
  const redacted = redactValue(withoutData, 'plain', result, policy, depth);
  return redactKeys(policy.paths.length > 0 ? redactPaths(redacted, '', policy) : redacted, policy);
}

export function hashAll(value: Json, hash: (text: string) => string, depth = 0): Json {
  if (typeof value === 'string' || typeof value === 'number') return hash(String(value));
  if (depth >= MAX_DEPTH) throw new Unreadable(CAUSES.tooDeep);
  const hashPart = (part: Json): Json => hashAll(part, hash, depth + 1);
  if (Array.isArray(value)) return rewriteItems(value, hashPart);
  if (!isObject(value)) return value;
  return rewriteMembers(value, (item, key) => (VALUELESS_DIRECTIVES.has(key) ? item : hashPart(item)));
}

function redactData(object: JsonObject, data: DataFields, policy: Policy, depth: number): JsonObject {
  return rewriteMembers(object, (value, key) => {
    if (OPEN_FIELDS.has(key)) return value;
    const form = Object.hasOwn(data, key) ? data[key] : 'utf8';
    const hash = (text: string): string => (form === 'lines' ? hashLines(text, policy.hash) : policy.hash(text, form));
    // The server ignores a value in a field that it does not know, but logs it.
    if (key !== 'metadata')
      return oncePerPolicy(value, policy, `data ${key} ${depth}`, () => hashAll(value, hash, depth));
    return rewriteAt(value, ['annotations'], (annotations) =>
      isObject(annotations)
        ? rewriteMembers(annotations, (text, name) => (VALUE_COPY.test(name) ? hashAll(text, policy.hash) : text))
        : annotations,
    );
  });
}

function redactValue(value: Json, role: Role, whole: Json | undefined, policy: Policy, depth: number): Json {
  if (role === 'utf8' || role === 'base64') return hashAll(value, (text) => policy.hash(text, role), depth);
  if (typeof value === 'string') return redactText(value, role, policy, depth);
  // A smaller number is a count or a switch.
  if (typeof value === 'number' && value > 999 && role === 'credential' && policy.credentials)
    return policy.hash(String(value));
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= MAX_DEPTH) throw new Unreadable(CAUSES.tooDeep);
  // A part of a patch takes its roles from the object that it led to, unless it is that object's very part.
  if (!isShared(value) || (whole ?? value) !== value) return redactParts(value, role, whole, policy, depth);
  return oncePerPolicy(value, policy, `${role} ${depth}`, () => redactParts(value, role, undefined, policy, depth));
}

function redactParts(
  value: JsonObject | Json[],
  role: Role,
  whole: Json | undefined,
  policy: Policy,
  depth: number,
): Json {
  if (Array.isArray(value)) {
    return rewriteItems(value, (item, i) =>
      redactValue(item, roleOfItem(value, i, role), undefined, policy, depth + 1),
    );
  }
  return rewriteMembers(value, (member, key) =>
    VALUELESS_DIRECTIVES.has(key)
      ? member
      : redactValue(member, roleOfMember(value, key, role, whole), own(whole, key), policy, depth + 1),
  );
}

/** A short word, a number or a time. Many are new in each version, and would crowd out what is worth remembering. */
const SURELY_HARMLESS = /^(?:[a-z]{0,6}|\d{1,13}|\d{4}-\d\d-\d\dT[\d:]{8}Z)$/;

/** Most texts recur in every version of their object. */
const recent = new LRUCache<string, { role: Role; policy: string; redacted: string }>({
  maxSize: 8_000_000,
  sizeCalculation: ({ redacted }, text) => text.length + redacted.length + 128,
});

export function redactText(text: string, role: Role, policy: Policy, depth = 0): string {
  if (!isSecret(role) && SURELY_HARMLESS.test(text)) return text;
  if (policy.name === undefined) return searchText(text, role, policy, depth);
  const known = recent.get(text);
  if (known?.role === role && known.policy === policy.name) return known.redacted;
  const redacted = searchText(text, role, policy, depth);
  recent.set(text, { role, policy: policy.name, redacted });
  return redacted;
}

function searchText(text: string, role: Role, policy: Policy, depth: number): string {
  const { credentials, hash } = policy;
  if (isHash(text)) return text;
  // It is the hash of the spelling that the value has elsewhere, so that whoever has the key can tell the two equal.
  if (credentials && (role === 'secret-variable' || (role === 'credential' && !pointsElsewhere(text)))) {
    policy.note?.(text);
    return hashLines(redactText(text, 'plain', policy, depth), hash);
  }

  const isCopy = role === 'manifest-copy';
  const document = (isCopy ? /^\s*\{/ : /^\s*[{[]/).test(text) ? (parseJson(text) as Json | undefined) : undefined;
  if (document === undefined) {
    const isPacked = isCopy && (text.length >= SHORTEST_PACKED_COPY || (policy.data && /["{\n]/.test(text)));
    return isPacked ? hashLines(text, hash) : redactProse(text, role, policy);
  }
  // Any annotation may be a copy of its object, whose data and paths are then secret inside it too.
  const scope = role === 'json-annotation' ? {} : { data: undefined, paths: [] };
  const name = policy.name && `${policy.name} in ${role === 'json-annotation' ? 'annotation' : 'text'}`;
  const inner: Policy = isCopy ? policy : { ...policy, ...scope, name, isInText: true };
  let redacted: Json;
  try {
    redacted = redactBody(document, inner, undefined, depth + 1);
  } catch (error) {
    // The server took it as text, so its depth is no reason to lose the write.
    if (error instanceof Unreadable) return hashLines(text, hash);
    throw error;
  }
  if (text.trim().includes('\n')) return redactProse(inLayoutOf(text, document, redacted), role, policy);
  return redacted === document ? text : JSON.stringify(redacted) + (text.endsWith('\n') ? '\n' : '');
}

/** Lines may have authors of their own, so JSON that has several keeps them. */
function inLayoutOf(text: string, document: Json, redacted: Json): string {
  const replaced = new Map<Json, Json>();
  const compare = (clear: Json, hidden: Json | undefined): void => {
    if (clear === hidden || clear === null) return;
    if (typeof clear !== 'object') replaced.set(clear, hidden ?? WITHHELD);
    else for (const [key, part] of Object.entries(clear)) compare(part, (hidden as JsonObject | undefined)?.[key]);
  };
  compare(document, redacted);
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g, (literal) => {
    const hidden = replaced.get(JSON.parse(literal));
    return hidden === undefined ? literal : JSON.stringify(hidden);
  });
}

/** A value at a user's path is hashed whole, as it is spelled without that path: a stored one then hashes alike. */
function redactPaths(value: Json, path: string, policy: Policy): Json {
  if (IDENTITY.test(path)) return value;
  if (Array.isArray(value)) return rewriteItems(value, (item) => redactPaths(item, `${path}[]`, policy));
  if (!isObject(value)) {
    const isCovered = policy.paths.some((pattern) => coversPath(pattern, path));
    return isCovered ? hashAll(value, policy.hash) : value;
  }
  return rewriteMembers(value, (member, key) => {
    if (VALUELESS_DIRECTIVES.has(key)) return member;
    const step = formatPath([field(key.replace(LIST_DIRECTIVE, ''))]);
    const below = path === '' || step.startsWith('[') ? path + step : `${path}.${step}`;
    return redactPaths(member, below, policy);
  });
}
