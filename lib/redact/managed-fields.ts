import { indexIn, isField, segmentOf, selector } from '../json/path.ts';
import { rewriteAt, rewriteItems } from '../json/rewrite.ts';
import { isObject, type Json, type JsonObject, own } from '../json/value.ts';
import { redactKey, redactKeys } from './keys.ts';
import type { Policy } from './policy.ts';

/**
 * managedFields spell out keys, the members of sets and the keys of entries. This gives each the spelling that it has in
 * the redacted object, so that it still names the same entry.
 */
export function redactManagedFields(
  entries: JsonObject[],
  clear: Json | undefined,
  redacted: Json | undefined,
  policy: Policy,
): JsonObject[] {
  // They also name keys that a response of metadata alone lacks.
  const redact = (fields: Json): Json => redactKeys(respell(fields, clear, redacted, policy), policy);
  return rewriteItems(entries, (entry) => rewriteAt(entry, ['fieldsV1'], redact)) as JsonObject[];
}

function respell(fields: Json, clear: Json | undefined, redacted: Json | undefined, policy: Policy): Json {
  if (clear === redacted || !isObject(fields)) return fields;
  const members = Object.entries(fields).map(([segment, below]): [string, Json] => {
    if (isField(segment)) {
      const key = segment.slice(2);
      return [segment, respell(below, own(clear, key), own(redacted, redactKey(key, policy)), policy)];
    }
    if (!/^[kv]:/.test(segment) || !Array.isArray(clear) || !Array.isArray(redacted)) return [segment, below];
    const index = indexIn(clear, segment);
    const item = redacted[index];
    if (item === undefined || item === clear[index]) return [segment, below];
    const by = selector(segment);
    const keys = segment.startsWith('k:') && isObject(by) ? Object.keys(by) : undefined;
    const isSpelledAlike = segmentOf(item, keys) === segmentOf(clear[index] as Json, keys);
    return [isSpelledAlike ? segment : segmentOf(item, keys), respell(below, clear[index], item, policy)];
  });
  return members.every(([segment, below]) => own(fields, segment) === below) ? fields : Object.fromEntries(members);
}
