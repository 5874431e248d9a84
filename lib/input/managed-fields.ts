import { isObject, type Json, type JsonObject, setOwn } from '../json/value.ts';

export const areEntries = (value: unknown): value is JsonObject[] => Array.isArray(value) && value.every(isObject);

export function withoutManagedFields(object: JsonObject): JsonObject {
  const whole = object.metadata;
  if (!isObject(whole) || !('managedFields' in whole)) return object;
  const metadata: JsonObject = {};
  for (const key in whole) if (key !== 'managedFields') setOwn(metadata, key, whole[key] as Json);
  return { ...object, metadata };
}

export function managedFieldsOf({ metadata }: JsonObject): JsonObject[] | undefined {
  const entries = isObject(metadata) ? metadata.managedFields : undefined;
  return areEntries(entries) ? entries : undefined;
}
