import { isObject, type JsonObject } from '../json/value.ts';
import { RECORD_POLICY } from '../model/note.ts';
import { asSent } from '../model/sent-write.ts';
import { succeeded, type Write } from '../model/write.ts';
import { noteText } from './note-text.ts';

/** The writes as the API server would have logged them, one event a line. It undoes `readEvent`. */
export const auditLogOf = (writes: Write[]): string =>
  writes.map((write) => `${JSON.stringify(write.watched ? asSent(write) : eventOf(write))}\n`).join('');

/** Where the API serves the kind, in a namespace if it has them. */
export function collectionPath({ object: { group, resource }, version = 'v1' }: Write, namespace?: string): string {
  return `${group ? `/apis/${group}` : '/api'}/${version}${namespace ? `/namespaces/${namespace}` : ''}/${resource}`;
}

function eventOf(write: Write): object {
  const { auditID, verb, object, user, impersonator, pod, request, response, refusal, code, implied } = write;
  const { group, resource, namespace, name } = object;
  const uid = implied ? undefined : write.uid;
  const details = refusal ? refusal.causes && { causes: refusal.causes.map((field) => ({ field })) } : undefined;
  return {
    kind: 'Event',
    apiVersion: 'audit.k8s.io/v1',
    level: request === undefined && !response && succeeded(write) && verb !== 'delete' ? 'Metadata' : 'RequestResponse',
    auditID,
    stage: 'ResponseComplete',
    requestURI: uriOf(write),
    verb,
    user: { username: impersonator ?? user, extra: pod && { 'authentication.kubernetes.io/pod-name': [pod] } },
    impersonatedUser: impersonator && { username: user },
    userAgent: write.userAgent,
    objectRef: {
      apiGroup: group || undefined,
      apiVersion: write.version,
      resource,
      subresource: write.subresource,
      namespace,
      name,
      uid,
      resourceVersion: write.precondition,
    },
    responseStatus: { code, reason: refusal?.reason, message: refusal?.message, details },
    requestObject: request,
    responseObject: implied ? undefined : responseOf(write),
    requestReceivedTimestamp: write.receivedAt ?? write.time,
    stageTimestamp: write.time,
    annotations: annotationsOf(write),
  };
}

/** Nothing, where the platform logs none: an empty query would say that there was no field manager. */
function uriOf(write: Write): string | undefined {
  const { query, object, subresource, verb } = write;
  if (!query) return undefined;
  const target = verb === 'create' && !subresource ? [] : [object.name, subresource];
  const parameters = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, `${value}`]));
  if (write.dryRun) parameters.set('dryRun', 'All');
  const path = [collectionPath(write, object.namespace), ...target].filter(Boolean).join('/');
  return parameters.size > 0 ? `${path}?${parameters}` : path;
}

function responseOf({ response, managedFields }: Write): JsonObject | undefined {
  if (!managedFields || !isObject(response?.metadata)) return response;
  return { ...response, metadata: { ...response.metadata, managedFields } };
}

function annotationsOf(write: Write): Record<string, string> | undefined {
  const { mutations = [], dryRun, query, note } = write;
  const notes = mutations.map(({ webhook, patch }, i) =>
    webhook
      ? [
          `${patch ? 'patch' : 'mutation'}.webhook.admission.k8s.io/round_0_index_${i}`,
          JSON.stringify(patch ? { webhook, patch, patchType: 'JSONPatch' } : { webhook, mutated: true }),
        ]
      : ['securitycontextconstraints.admission.openshift.io/chosen', 'unnamed'],
  );
  if (dryRun && !query) notes.push(['command.gke.io/dryRun', 'All']);
  if (note) notes.push([`${RECORD_POLICY}/a0`, noteText(write, note)]);
  return notes.length > 0 ? Object.fromEntries(notes) : undefined;
}
