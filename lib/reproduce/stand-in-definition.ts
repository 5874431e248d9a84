import { isField, selector } from '../json/path.ts';
import { isObject, type Json, type JsonObject, own, setOwn } from '../json/value.ts';
import type { Write } from '../model/write.ts';

const OPEN = { type: 'object', 'x-kubernetes-preserve-unknown-fields': true };

/** A CRD that takes any field, for a cluster that lacks the real one. Its lists merge as managedFields show they did. */
export function standInDefinition(writes: Write[], kind: string): JsonObject {
  const { group, resource, namespace } = (writes[0] as Write).object;
  const uses = (name: string): boolean => writes.some(({ subresource }) => subresource === name);
  const schema: JsonObject = { ...OPEN };
  for (const { managedFields = [] } of writes) {
    for (const entry of managedFields) {
      const { 'f:metadata': _, ...owned } = own(entry, 'fieldsV1') as JsonObject;
      describeLists(schema, owned);
    }
  }
  const subresources = {
    ...(uses('status') && { status: {} }),
    ...(uses('scale') && { scale: { specReplicasPath: '.spec.replicas', statusReplicasPath: '.status.replicas' } }),
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    // Only a group under Kubernetes' own domains needs the annotation.
    metadata: { name: `${resource}.${group}`, annotations: { 'api-approved.kubernetes.io': 'unapproved, a stand-in' } },
    spec: {
      group,
      names: { kind, plural: resource },
      scope: namespace ? 'Namespaced' : 'Cluster',
      versions: [...new Set(writes.map(({ version = 'v1' }) => version))].map((name, i) => ({
        name,
        served: true,
        storage: i === 0,
        schema: { openAPIV3Schema: schema },
        subresources,
      })),
    },
  };
}

const typeOf = (value: Json): string => (typeof value === 'number' ? 'integer' : typeof value);
const hasEntries = (set: Json): boolean =>
  isObject(set) && Object.entries(set).some(([segment, inner]) => /^[kv]:/.test(segment) || hasEntries(inner));

function describeLists(schema: JsonObject, owned: JsonObject): void {
  for (const [segment, inner] of Object.entries(owned)) {
    if (isField(segment) && hasEntries(inner)) {
      schema.properties ??= {};
      const [properties, name] = [schema.properties as JsonObject, segment.slice(2)];
      if (!own(properties, name)) setOwn(properties, name, { ...OPEN });
      describeLists(own(properties, name) as JsonObject, inner as JsonObject);
    } else if (/^[kv]:/.test(segment)) {
      if (schema.type !== 'array') Object.assign(schema, listOf(segment));
      describeLists(schema.items as JsonObject, inner as JsonObject);
    }
  }
}

function listOf(segment: string): JsonObject {
  const by = selector(segment);
  const list = { type: 'array', 'x-kubernetes-preserve-unknown-fields': null };
  if (segment.startsWith('v:') || !isObject(by)) {
    const items = isObject(by) ? { ...OPEN, 'x-kubernetes-map-type': 'atomic' } : { type: typeOf(by) };
    return { ...list, 'x-kubernetes-list-type': 'set', items };
  }
  const keys = Object.keys(by);
  const properties = Object.fromEntries(Object.entries(by).map(([key, value]) => [key, { type: typeOf(value) }]));
  return {
    ...list,
    'x-kubernetes-list-type': 'map',
    'x-kubernetes-list-map-keys': keys,
    items: { ...OPEN, properties, required: keys },
  };
}
