import type { Json, JsonObject } from '../json/value.ts';
import type { Note } from './note.ts';
import type { WriteType } from './write-type.ts';

export interface ObjectRef {
  /** Empty for the core group. */
  group: string;
  resource: string;
  /** Absent for a cluster-scoped object, as a Namespace is. */
  namespace?: string;
  /** Empty when the log does not say: a refused or bodiless `generateName` create, a deletecollection. */
  name: string;
}

/** One object of one cluster. */
export interface Place {
  cluster: string;
  object: ObjectRef;
}

/** An admission step that changed the request. */
export interface Mutation {
  webhook?: string;
  configuration?: string;
  /** A built-in plugin that left its mark in the audit event. */
  plugin?: string;
  /** The webhook's JSON patch, redacted. Only logged at `Request` level and above. */
  patch?: Json[];
}

/** How a version that the watcher saw relates to the one before it. */
export interface Watched {
  /** The resourceVersion that this one directly follows. Absent for a listed version, which may follow a gap. */
  follows?: string;
}

/**
 * One completed request to change an object, accepted or not, already redacted. It is plain JSON: stores keep it
 * and streams carry it. Nothing may change a Write or its bodies, since histories share their subtrees.
 */
export interface Write {
  cluster: string;
  /** Clients can choose it, so it is no key by itself. */
  auditID: string;
  /** When the request completed: UTC with six decimals, so that text order is time order. */
  time: string;
  /** When the request arrived, in the same form. */
  receivedAt?: string;
  verb: 'create' | 'update' | 'patch' | 'delete' | 'deletecollection';
  object: ObjectRef;
  /** The API version of the request, without its group: `v1`. */
  version?: string;
  subresource?: string;
  /** As logged; the impersonated user if there is one. Empty for a watched version with no audit event. */
  user: string;
  impersonator?: string;
  /** The pod whose own token sent it. */
  pod?: string;
  userAgent?: string;
  /** Absent when the platform logs no URI, which is not the same as an empty query. */
  query?: {
    fieldManager?: string;
    force?: boolean;
    /** Of a deletecollection, which `isNarrowed` if it selects by anything else. */
    labelSelector?: string;
    isNarrowed?: true;
  };
  dryRun?: true;
  /** `check` only tried it, and judges it as if it had been sent. */
  forecast?: true;
  code: number;
  /** Why the server refused. `causes` are the fields that it names, and `preventer` is the `fix.prevent` that did. */
  refusal?: { reason?: string; message: string; causes?: string[]; preventer?: string };
  /** From the response, else from the event's `objectRef`. */
  uid?: string;
  /** The resourceVersion that an update was locked to. It is logged even when the body is not. */
  precondition?: string;
  /** The request body. That of a create or update comes without `metadata.managedFields`. */
  request?: Json;
  /** The object, `Scale` or `PartialObjectMetadata` that came back, without managedFields. Never a `Status`. */
  response?: JsonObject;
  /** Those of the response. They are kept apart, since they are no part of what a write changed. */
  managedFields?: JsonObject[];
  mutations?: Mutation[];
  /** Names the key that hashed values in the bodies, if any were. Hashes under two keys cannot be compared. */
  redactionKey?: string;
  /**
   * A delete that a deletecollection's response implies, and that is never counted: the request is, as the
   * collection's. Its `response` is the object's metadata as it was listed before the delete.
   */
  implied?: true;
  /** Present when `response` came from a watch and not from the audit log. */
  watched?: Watched;
  /** What the record policy noted, where the log has no body. */
  note?: Note;
  /** No log has it. It is known only of a request that patchwatch itself has tried. */
  sentAs?: WriteType;
}

export const succeeded = (write: Write): boolean => write.code < 300;

/** Names one history. No part of a name can hold a line break, so two objects never share a key. */
export function objectKey(cluster: string, { group, resource, namespace = '', name }: ObjectRef): string {
  // Joined, not concatenated: a map would have to flatten the pieces before it could look the key up.
  return [cluster, group, resource, namespace, name].join('\n');
}

/** The object as kubectl names it: `deployments.apps shop/cart`. */
export function formatObject({ group, resource, namespace, name }: ObjectRef): string {
  return `${resource}${group ? `.${group}` : ''} ${namespace ? `${namespace}/` : ''}${name}`;
}
