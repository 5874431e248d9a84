import { field, formatPath } from '../json/path.ts';
import { isObject, type Json, type JsonObject, setOwn } from '../json/value.ts';
import { coversPath } from '../text/pattern.ts';
import { holdsCredential, namesCredential } from './credentials.ts';
import { CAUSES, parseJson, Unreadable } from './damage.ts';
import { MAX_DEPTH } from './limits.ts';
import { rewriteAt, rewriteItems, rewriteMembers } from './rewrite.ts';

export type Encoding = 'utf8' | 'base64';

/** The fields of a kind whose values are all secret, and how each is encoded. */
export type DataFields = ReadonlyMap<string, Encoding>;

export const SECRET_DATA: DataFields = new Map([
  ['data', 'base64'],
  ['stringData', 'utf8'],
]);
export const CONFIG_MAP_DATA: DataFields = new Map([
  ['data', 'utf8'],
  ['binaryData', 'base64'],
]);

/** What is secret in one object. */
export interface Policy {
  data?: DataFields;
  /** The user's patterns, with `[*]` for every list entry. */
  paths: string[];
  hash(value: string, encoding: Encoding): string;
}

/** Directives that hold keys or a strategy, never a value. */
const VALUELESS_DIRECTIVES = new Set(['$patch', '$retainKeys']);
/** Those of a Secret or ConfigMap, but for `metadata`, that hold no value. */
const OPEN_FIELDS = new Set(['kind', 'apiVersion', 'type', 'immutable', ...VALUELESS_DIRECTIVES]);
const LIST_DIRECTIVE = /^\$(setElementOrder|deleteFromPrimitiveList)\//;

/** Annotations in which tools keep a copy of the manifest: kubectl, kapp, kopf, Rancher, Banzai Cloud and the like. */
const MANIFEST_COPY = /applied|original|last-handled/i;
/** A shorter annotation under such a key is a checksum, a time or a count. */
const SHORTEST_PACKED_COPY = 65;
/** OpenShift, for one, copies a Secret's token to `openshift.io/token-secret.value`. */
const VALUE_COPY = /[./_-](value|password|token)$/i;

/** What identifies an object and its version stays readable, whatever a user's pattern covers. */
const IDENTITY = /^(kind$|apiVersion$|metadata\.(?!labels|annotations))/;

/** Redacts a whole object, or a patch that has its shape. Nulls, keys and directives survive. */
export function redactBody(body: Json, policy: Policy, depth = 0): Json {
  // First, because it also checks the depth that the other passes rely on.
  let redacted = redactNested(body, policy, depth);
  if (policy.data && isObject(redacted)) redacted = redactData(redacted, policy.data, policy);
  return policy.paths.length > 0 ? redactPaths(redacted, '', policy) : redacted;
}

export function hashAll(value: Json, encoding: Encoding, policy: Policy): Json {
  if (typeof value === 'string') return policy.hash(value, encoding);
  if (typeof value === 'number') return policy.hash(String(value), 'utf8');
  if (Array.isArray(value)) return rewriteItems(value, (item) => hashAll(item, encoding, policy));
  if (!isObject(value)) return value;
  return rewriteMembers(value, (item, key) => (VALUELESS_DIRECTIVES.has(key) ? item : hashAll(item, encoding, policy)));
}

function redactData(object: JsonObject, data: DataFields, policy: Policy): JsonObject {
  return rewriteMembers(object, (value, key) => {
    if (OPEN_FIELDS.has(key)) return value;
    // The server ignores a value in a field that it does not know, but logs it.
    if (key !== 'metadata') return hashAll(value, data.get(key) ?? 'utf8', policy);
    return rewriteAt(value, ['annotations'], (annotations) =>
      isObject(annotations)
        ? rewriteMembers(annotations, (text, name) => (VALUE_COPY.test(name) ? hashAll(text, 'utf8', policy) : text))
        : annotations,
    );
  });
}

/** Finds what may sit at any depth of any kind. Every body of every write passes here, so it allocates nothing. */
function redactNested(value: Json, policy: Policy, depth: number): Json {
  if (typeof value !== 'object' || value === null) return value;
  if (depth >= MAX_DEPTH) throw new Unreadable(CAUSES.tooDeep);
  if (Array.isArray(value)) {
    let list = value;
    for (let i = 0; i < value.length; i++) {
      const item = redactNested(value[i] as Json, policy, depth + 1);
      if (item === value[i]) continue;
      if (list === value) list = [...value];
      list[i] = item;
    }
    return list;
  }
  let object = value;
  for (const key in value) {
    const member = value[key] as Json;
    const redacted = redactMember(value, key, member, policy, depth);
    if (redacted === member) continue;
    if (object === value) object = { ...value };
    setOwn(object, key, redacted);
  }
  return object;
}

function redactMember(parent: JsonObject, key: string, value: Json, policy: Policy, depth: number): Json {
  if (typeof value === 'string') {
    return key === 'value' && typeof parent.name === 'string' ? redactVariable(parent.name, value, policy) : value;
  }
  const nested = redactNested(value, policy, depth + 1);
  if (!isObject(nested)) return nested;
  switch (key) {
    case 'annotations':
      return redactAnnotations(nested, policy, depth);
    case 'env':
      return redactVariables(nested, policy);
    case 'data':
    case 'stringData':
      // A Secret's manifest inside another object, such as a template.
      return parent.kind === 'Secret' ? hashAll(nested, key === 'data' ? 'base64' : 'utf8', policy) : nested;
    default:
      return nested;
  }
}

// Apart from `redactMember`, whose every call would otherwise allocate for their closures.
const redactAnnotations = (annotations: JsonObject, policy: Policy, depth: number): Json =>
  rewriteMembers(annotations, (text, name) => redactAnnotation(name, text, policy, depth));
const redactVariables = (variables: JsonObject, policy: Policy): Json =>
  rewriteMembers(variables, (text, name) => redactVariable(name, text, policy));

export function redactVariable(name: string, value: Json, policy: Policy): Json {
  if (typeof value !== 'string') return value;
  return namesCredential(name) || holdsCredential(value) ? policy.hash(value, 'utf8') : value;
}

function redactAnnotation(name: string, text: Json, policy: Policy, depth: number): Json {
  if (typeof text !== 'string') return text;
  const isCopy = MANIFEST_COPY.test(name);
  const copy = text.trimStart().startsWith('{') ? parseJson(text) : undefined;
  if (!isObject(copy)) {
    const mayHoldValues = text.length >= SHORTEST_PACKED_COPY || (policy.data && /["{\n]/.test(text));
    return isCopy && mayHoldValues ? policy.hash(text, 'utf8') : text;
  }
  const redacted = redactBody(copy, policy, depth + 1);
  return redacted === copy ? text : JSON.stringify(redacted) + (text.endsWith('\n') ? '\n' : '');
}

function redactPaths(value: Json, path: string, policy: Policy): Json {
  if (IDENTITY.test(path)) return value;
  if (Array.isArray(value)) return rewriteItems(value, (item) => redactPaths(item, `${path}[]`, policy));
  if (!isObject(value)) {
    return policy.paths.some((pattern) => coversPath(pattern, path)) ? hashAll(value, 'utf8', policy) : value;
  }
  return rewriteMembers(value, (member, key) => {
    if (VALUELESS_DIRECTIVES.has(key)) return member;
    const step = formatPath([field(key.replace(LIST_DIRECTIVE, ''))]);
    return redactPaths(member, path === '' || step.startsWith('[') ? path + step : `${path}.${step}`, policy);
  });
}
