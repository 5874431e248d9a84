import type { JsonObject } from '../../json/value.ts';
import { LAST_APPLIED } from '../../kubernetes/server.ts';
import type { ObjectRef, Write } from '../../model/write.ts';
import { isSecrets, type Kind } from './kinds.ts';
import { type ManagedFieldsEntry, type Stamp, stampOf, writerOf } from './stamps.ts';

export interface KubeObject {
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    resourceVersion: string;
    annotations?: Record<string, string>;
    managedFields?: (ManagedFieldsEntry & JsonObject)[];
  };
}

export type EventType = 'ADDED' | 'MODIFIED' | 'DELETED';

interface Seen {
  object: ObjectRef;
  resourceVersion: string;
  stamps: Stamp[];
}

/** Turns what lists and watches of one kind show into writes, not yet redacted. It keeps no object's content. */
export class Versions {
  readonly #byUid = new Map<string, Seen>();

  constructor(
    private readonly cluster: string,
    private readonly kind: Kind,
  ) {}

  /** Nothing if this version was seen already. Otherwise any number of versions may lie before it. */
  listed(object: KubeObject, time: string): Write | undefined {
    const { uid, resourceVersion } = object.metadata;
    if (this.#byUid.get(uid)?.resourceVersion === resourceVersion) return undefined;
    this.#remember(object);
    return { ...this.#writeOf(object, time), auditID: `listed-${uid}-${resourceVersion}` };
  }

  /** The deletions of whatever a complete list no longer holds. */
  missingFrom(listedUids: Set<string>, time: string): Write[] {
    return [...this.#byUid]
      .filter(([uid]) => !listedUids.has(uid))
      .map(([uid, { object }]) => {
        this.#byUid.delete(uid);
        return { ...this.#common(object, uid, time), auditID: `listed-${uid}-gone`, verb: 'delete' };
      });
  }

  watched(type: EventType, object: KubeObject, time: string): Write {
    const { uid, managedFields = [] } = object.metadata;
    const before = this.#byUid.get(uid);
    const write = { ...this.#writeOf(object, time), watched: before ? { follows: before.resourceVersion } : {} };
    if (type === 'DELETED') {
      this.#byUid.delete(uid);
      return { ...write, verb: 'delete' };
    }
    this.#remember(object);
    const writer = before || type === 'ADDED' ? writerOf(managedFields, before?.stamps ?? []) : undefined;
    return {
      ...write,
      ...(type === 'ADDED' && { verb: 'create', code: 201 }),
      ...(writer?.manager && { query: { fieldManager: writer.manager } }),
      ...(writer?.subresource && { subresource: writer.subresource }),
    };
  }

  #remember(object: KubeObject): void {
    const { uid, resourceVersion, managedFields = [] } = object.metadata;
    this.#byUid.set(uid, { object: this.#refOf(object), resourceVersion, stamps: managedFields.map(stampOf) });
  }

  #refOf({ metadata: { namespace, name } }: KubeObject): ObjectRef {
    return { group: this.kind.group, resource: this.kind.resource, ...(namespace && { namespace }), name };
  }

  #common(object: ObjectRef, uid: string, time: string): Omit<Write, 'auditID' | 'verb'> {
    return { cluster: this.cluster, time, object, version: this.kind.version, user: '', code: 200, uid, watched: {} };
  }

  #writeOf(object: KubeObject, time: string): Write {
    const { managedFields, ...metadata } = object.metadata;
    const { group, version, kind } = this.kind;
    // The items of a built-in kind's list do not name their type.
    const whole = { apiVersion: group ? `${group}/${version}` : version, kind, ...object, metadata };
    return {
      ...this.#common(this.#refOf(object), metadata.uid, time),
      auditID: `watch-${metadata.uid}-${metadata.resourceVersion}`,
      verb: 'update',
      response: isSecrets(this.kind) ? metadataOfSecret(metadata) : whole,
      ...(managedFields && { managedFields }),
    };
  }
}

/** kubectl keeps a copy of a Secret's values in an annotation. */
function metadataOfSecret({ annotations, ...metadata }: Omit<KubeObject['metadata'], 'managedFields'>): JsonObject {
  const { [LAST_APPLIED]: _values, ...kept } = annotations ?? {};
  const shown = { ...metadata, ...(annotations && { annotations: kept }) };
  return { apiVersion: 'meta.k8s.io/v1', kind: 'PartialObjectMetadata', metadata: shown };
}
