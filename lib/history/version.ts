import { isTooDeep } from '../input/limits.ts';
import { fields, member, type Path, startsWith, valueAt } from '../json/path.ts';
import { byText, dig, isObject, itemsOf, type Json, type JsonObject, own } from '../json/value.ts';
import { LAST_APPLIED } from '../kubernetes/server.ts';
import type { ObjectRef, Write } from '../model/write.ts';

export const FINALIZERS = fields('metadata', 'finalizers');
export const MANIFEST = fields('metadata', 'annotations', LAST_APPLIED);
export const STATUS = fields('status');
export const NAMESPACE_FINALIZERS = fields('spec', 'finalizers');

/** One state of an object, as far as the log shows it. */
export interface Version {
  /** Has no `apiVersion` while only its metadata has been seen. */
  object: JsonObject;
  managedFields?: JsonObject[];
  redactionKey?: string;
  /**
   * What a write that the log does not show may have changed since. `content`: it did, and a partial response has
   * then given the old content a new resourceVersion, so that a later lock on that proves nothing.
   */
  doubt?: 'status' | 'everything' | 'content';
}

/** Spelled out, since every write asks for these several times. */
function metadataOf(object: Json | undefined): JsonObject | undefined {
  return isObject(object) && isObject(object.metadata) ? object.metadata : undefined;
}

const asText = (value: Json | undefined): string | undefined => (typeof value === 'string' ? value : undefined);

export const resourceVersionIn = (object: Json | undefined): string | undefined =>
  asText(metadataOf(object)?.resourceVersion);

/** A resourceVersion is an etcd revision. Where an aggregated API makes it something else, time alone orders. */
export function compareResourceVersions(a: string, b: string): number {
  return /^\d+$/.test(a) && /^\d+$/.test(b) ? a.length - b.length || byText(a, b) : 0;
}

export const uidIn = (object: Json | undefined): string | undefined => asText(metadataOf(object)?.uid);

export const isTerminating = (object: JsonObject | undefined): boolean =>
  Boolean(metadataOf(object)?.deletionTimestamp);

const finalizerListsOf = ({ resource }: ObjectRef): Path[] =>
  resource === 'namespaces' ? [FINALIZERS, NAMESPACE_FINALIZERS] : [FINALIZERS];

export const isFinalizer = ({ object }: Write, path: Path): boolean =>
  finalizerListsOf(object).some((list) => startsWith(path, list));

/** Each finalizer that the version has, with its path. */
export const finalizersIn = (object: ObjectRef, version: JsonObject): [name: string, path: Path][] =>
  finalizerListsOf(object).flatMap((list) =>
    itemsOf(valueAt(version, list)).map((name): [string, Path] => [`${name}`, [...list, member(name)]]),
  );

/** Whether the API server removed the object as it answered with this version. */
export function isLastVersion(write: Write, object: JsonObject): boolean {
  if (!isTerminating(object)) return write.verb === 'delete';
  // A watch says `delete` when the object goes. A logged delete that was joined to a version may only have begun that.
  if (write.verb === 'delete' && write.watched && !write.user) return true;
  return !hasFinalizers(write, object) && !dig(object, 'metadata', 'deletionGracePeriodSeconds');
}

const hasFinalizers = ({ object }: Write, version: JsonObject): boolean => finalizersIn(object, version).length > 0;

/** What a deletion leaves when the log does not show it: nothing, or an object that waits for its finalizers. */
export function afterUnseenDelete(write: Write, before: Version): Version | undefined {
  const { metadata } = before.object;
  // An answer that names the uid without being the object is the Status of a deletion that is done.
  if (write.watched || (write.uid && !write.implied) || !isObject(metadata)) return undefined;
  if (!hasFinalizers(write, before.object)) return undefined;
  const { generation: _raised, ...rest } = metadata;
  const object = { ...before.object, metadata: { deletionTimestamp: write.time, ...rest } };
  return { ...before, object, doubt: before.doubt ?? 'status' };
}

/** Where neither the query nor the HTTP status is logged, an apply that creates shows only in the object's age. */
export function isCreatingApply({ verb, query, subresource, request, response, time, code }: Write): boolean {
  if (verb !== 'patch' || code !== 200 || query || subresource || !own(request, 'kind')) return false;
  return Date.parse(time) - Date.parse(asText(metadataOf(response)?.creationTimestamp) ?? '') < 1500;
}

/** Whether the response shows only a part of the object, and the rest is carried over from the version before. */
export const isPartial = ({ subresource, response, watched }: Write): boolean =>
  (subresource === 'scale' && !watched) || response?.kind === 'PartialObjectMetadata';

/** The version that a successful write left, or nothing if its response does not tell. */
export function versionAfter(write: Write, before: Version | undefined): Version | undefined {
  const { response, managedFields, redactionKey } = write;
  if (!response || !isObject(response.metadata) || write.implied) return undefined;
  if (!write.watched && write.subresource === 'scale') return before && scaled(before, response);
  if (!write.watched && write.subresource && write.verb === 'create') return undefined;
  if (!isPartial(write)) return { object: response, managedFields, redactionKey };
  const object = { ...before?.object, metadata: response.metadata };
  return { object, managedFields, redactionKey: bothKeys(before?.redactionKey, redactionKey) };
}

/** Content that is carried over keeps its hashes. Beside those of another key, they compare with no later version. */
const bothKeys = (carried: string | undefined, own: string | undefined): string | undefined =>
  carried && own && !carried.endsWith(own) ? `mixed with ${own}` : (carried ?? own);

function scaled(before: Version, scale: JsonObject): Version | undefined {
  const { spec, metadata } = before.object;
  // A custom resource may keep its replicas anywhere, and only its definition says where.
  if (!isObject(spec) || !isObject(metadata) || spec.replicas === undefined) return undefined;
  const replicas = dig(scale, 'spec', 'replicas') ?? 0;
  const stamped: JsonObject = { ...metadata, resourceVersion: resourceVersionIn(scale) ?? null };
  if (typeof metadata.generation === 'number' && replicas !== spec.replicas) {
    stamped.generation = metadata.generation + 1;
  }
  return { ...before, object: { ...before.object, metadata: stamped, spec: { ...spec, replicas } } };
}

/** The manifest that `kubectl apply` last sent. */
export const lastApplied = (object: JsonObject): Json | undefined => manifestIn(valueAt(object, MANIFEST));

export function manifestIn(text: Json | undefined): Json | undefined {
  try {
    const manifest = typeof text === 'string' ? JSON.parse(text) : undefined;
    return isTooDeep(manifest) ? undefined : manifest;
  } catch {
    return undefined; // It is an annotation: anyone can write anything there.
  }
}
