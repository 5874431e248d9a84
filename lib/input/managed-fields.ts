import { isObject, type Json, type JsonObject, setOwn } from '../json/value.ts';
import { CAUSES, Unreadable } from './damage.ts';
import { isTooDeep } from './limits.ts';

export const areEntries = (value: unknown): value is JsonObject[] => Array.isArray(value) && value.every(isObject);

export function withoutManagedFields(object: JsonObject): JsonObject {
  const whole = object.metadata;
  if (!isObject(whole) || !('managedFields' in whole)) return object;
  const metadata: JsonObject = {};
  for (const key in whole) if (key !== 'managedFields') setOwn(metadata, key, whole[key] as Json);
  return { ...object, metadata };
}

export function managedFieldsOf(object: JsonObject): JsonObject[] | undefined {
  const entries = uncheckedManagedFieldsOf(object);
  if (isTooDeep(entries)) throw new Unreadable(CAUSES.tooDeep);
  return entries;
}

/** For a write that goes on to `sharing`, which checks the depth of what is new in it. */
export function uncheckedManagedFieldsOf({ metadata }: JsonObject): JsonObject[] | undefined {
  const entries = isObject(metadata) ? metadata.managedFields : undefined;
  return areEntries(entries) ? entries : undefined;
}
