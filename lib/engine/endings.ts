// Objects that go without a write of their own: in a deletecollection that lists none, with their CRD or namespace.

import { versionOf } from '../history/order.ts';
import { isLastVersion } from '../history/version.ts';
import { dig, itemsOf } from '../json/value.ts';
import { selectsLabels } from '../kubernetes/label-selector.ts';
import { isAuditedKind } from '../kubernetes/relevance.ts';
import { type ObjectRef, succeeded, type Write } from '../model/write.ts';
import { type StoredHistory, windowOf } from './stored-history.ts';

/** A cluster's objects of one kind, or in one namespace, or both. */
export interface Collection {
  cluster: string;
  kind?: Pick<ObjectRef, 'group' | 'resource'>;
  namespace?: string;
}

export interface CollectionEnding extends Collection {
  /** What was there at this time was deleted. */
  time: string;
  labelSelector?: string;
  /** Its container is gone, so not even a finalizer holds an object. */
  isFinal?: boolean;
}

export function endingOf(write: Write): CollectionEnding | undefined {
  const { cluster, verb, object, query, response } = write;
  const { group, resource, namespace, name } = object;
  if (!succeeded(write) || write.dryRun) return undefined;
  const time = write.receivedAt ?? write.time;
  if (verb === 'deletecollection') {
    // A response lists what went, which implies a delete of each. Without the query, nobody knows what was selected.
    if (response || !query || query.isNarrowed || !isAuditedKind(object)) return undefined;
    return { cluster, kind: { group, resource }, namespace, time, labelSelector: query.labelSelector };
  }
  const contents = name && contentsOf(object);
  if (!contents) return undefined;
  const isFinal = response !== undefined && !write.implied && isLastVersion(write, response);
  return isFinal || verb === 'delete' ? { cluster, ...contents, time, isFinal } : undefined;
}

function contentsOf({ group, resource, name }: ObjectRef): Omit<Collection, 'cluster'> | undefined {
  if (group === '' && resource === 'namespaces') return { namespace: name };
  if (group !== 'apiextensions.k8s.io' || resource !== 'customresourcedefinitions') return undefined;
  const [plural = '', ...domain] = name.split('.');
  return { kind: { group: domain.join('.'), resource: plural } };
}

/** Those that an object is in. */
export function collectionsOf(cluster: string, { group, resource, namespace }: ObjectRef): Collection[] {
  const ofKind = { cluster, kind: { group, resource } };
  return namespace ? [ofKind, { ...ofKind, namespace }, { cluster, namespace }] : [ofKind];
}

export const isIn = ({ kind, namespace }: Collection, object: ObjectRef): boolean =>
  (!kind || (kind.group === object.group && kind.resource === object.resource)) &&
  (!namespace || namespace === object.namespace);

/** Whether one of the endings of its collections took the object. A later write that succeeded shows that none did. */
export function isEnded(history: StoredHistory, endings: CollectionEnding[]): boolean {
  const window = windowOf(history);
  const lastAt = window.findLast((write) => succeeded(write) && !write.dryRun)?.time ?? history.closedUntil;
  const last = window.findLast((write) => versionOf(write) && write.subresource !== 'scale');
  const metadata = dig(last?.response ?? last?.note?.after ?? history.checkpoint?.version?.object, 'metadata');
  const isHeld = itemsOf(dig(metadata, 'finalizers')).length > 0;
  return endings.some(
    ({ time, isFinal, labelSelector = '' }) =>
      lastAt <= time && (isFinal || !isHeld) && selectsLabels(labelSelector, dig(metadata, 'labels')),
  );
}
