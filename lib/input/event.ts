import * as z from 'zod';
import { dig, isObject, itemsOf, type Json, type JsonObject, textAt } from '../json/value.ts';
import { isAuditedKind } from '../kubernetes/relevance.ts';
import { objectOf, oneLine } from '../model/object-ref.ts';
import { preventerIn } from '../model/prevention.ts';
import { uniform } from '../model/uniform.ts';
import { succeeded, type Write } from '../model/write.ts';
import { CAUSES, parseJson, Unreadable, validated } from './damage.ts';
import { uncheckedManagedFieldsOf, withoutManagedFields } from './managed-fields.ts';
import { mutationsOf } from './mutations.ts';
import { readNote } from './notes.ts';
import { withDots } from './replaced-dots.ts';
import { normalTime } from './time.ts';

export const WRITE_VERBS = ['create', 'update', 'patch', 'delete', 'deletecollection'] as const;
const EARLY_STAGES = ['RequestReceived', 'ResponseStarted'];

/** One request may be logged at several stages, and only the last knows how it ended. */
export function isCompletedWrite(verb: unknown, stage: unknown): boolean {
  return WRITE_VERBS.includes(verb as Write['verb']) && !EARLY_STAGES.includes(stage as string);
}

const text = z.string().nullish();
const anyObject = z.custom<JsonObject>(isObject);
const body = z
  .custom<JsonObject | Json[] | string>((value) => typeof value === 'object' || typeof value === 'string')
  .nullish();

/** What is read of an `audit.k8s.io` Event that records a write. */
const eventSchema = z.compile(
  z.object({
    auditID: z.string(),
    verb: z.enum(WRITE_VERBS),
    requestURI: text,
    user: z.object({ username: text, extra: z.custom<Json>().optional() }),
    impersonatedUser: z.object({ username: text }).nullish(),
    userAgent: text,
    objectRef: z.object({
      resource: z.string().min(1),
      apiGroup: text,
      apiVersion: text,
      namespace: text,
      name: text,
      subresource: text,
      uid: text,
      resourceVersion: text,
    }),
    responseStatus: z
      .object({ code: z.int().min(100).max(599), reason: text, message: text, details: anyObject.nullish() })
      .nullish(),
    requestObject: body,
    responseObject: body,
    requestReceivedTimestamp: text,
    stageTimestamp: text,
    annotations: anyObject.nullish(),
  }),
);

type AuditEvent = z.infer<typeof eventSchema>;

/** The redacted writes of an event. Throws Unreadable if it has to be skipped; `damage` is what did not go so far. */
export function readEvent(
  event: JsonObject,
  cluster: string,
  redactor: { write(write: Write): Write },
): { writes: Write[]; damage?: string } {
  if (typeof event.verb !== 'string') throw new Unreadable('wrong shape: verb is missing or invalid');
  if (!isCompletedWrite(event.verb, event.stage)) return { writes: [], damage: undefined };
  if ('objectRef.resource' in event && !event.objectRef) throw new Unreadable(CAUSES.flattened);
  const parsed = withParsedBodies(event);
  const { event: restored, damage } = hasLostMetadata(parsed.responseObject)
    ? { event: { ...parsed, requestObject: null, responseObject: null }, damage: CAUSES.lostMetadata }
    : withDots(parsed);
  const writes = writesOf(restored, cluster).map(redactor.write);
  // Such as `skipped-too-big-size-object`. The write is kept without that body, so that its history knows of the gap.
  return { writes, damage: hasTextForBody(restored) ? CAUSES.placeholder : damage };
}

const hasTextForBody = ({ requestObject, responseObject }: JsonObject): boolean =>
  typeof requestObject === 'string' || typeof responseObject === 'string';

const STRUCTURED_METADATA = ['finalizers', 'managedFields', 'ownerReferences', 'labels', 'annotations'];

/** A shipper may drop it to keep its index small, or leave as text whatever lies below some depth. */
function hasLostMetadata(response: Json | undefined): boolean {
  if (!isObject(response) || !response.kind || isStatus(response) || response.items) return false;
  const { metadata } = response;
  return !isObject(metadata) || STRUCTURED_METADATA.some((name) => typeof metadata[name] === 'string');
}

/** A shipper may turn the bodies into text, to keep their fields out of its index. */
function withParsedBodies(event: JsonObject): JsonObject {
  if (!hasTextForBody(event)) return event;
  const parsed = (body: Json = null): Json =>
    typeof body === 'string' && /^[{[]/.test(body) ? ((parseJson(body) as Json | undefined) ?? body) : body;
  return { ...event, requestObject: parsed(event.requestObject), responseObject: parsed(event.responseObject) };
}

/** The write that an event records, and a delete for each object that a deletecollection lists. */
function writesOf(record: JsonObject, cluster: string): Write[] {
  // Parsing also makes a copy, which only its error is worth.
  const event = eventSchema.validate(record) ? record : validated(eventSchema, record);
  const write = describe(event, cluster);
  const { requestObject: request, responseObject: response } = event;
  if (event.annotations && !isBody(request) && !isBody(response)) readNote(write, event.annotations);
  // Reviews and token requests carry credentials. That they had bodies is all that anyone needs to know.
  const keepsBodies = isAuditedKind(write.object, write.subresource);

  if (typeof request === 'object' && request !== null) {
    if (write.verb === 'patch') write.request = request;
    else write.request = keepsBodies && isObject(request) ? withoutManagedFields(request) : {};
  }
  if (!isObject(response) || !succeeded(write)) return [write];
  if (!keepsBodies) {
    write.response = {};
  } else if (isStatus(response)) {
    if (write.verb === 'delete') write.uid = textAt(response, 'details', 'uid') || write.uid;
  } else if (write.verb === 'deletecollection') {
    write.response = {};
    return [write, ...impliedDeletes(write, response)];
  } else {
    setResponse(write, response);
  }
  return [write];
}

const isBody = (body: unknown): boolean => typeof body === 'object' && body !== null;

const isStatus = (body: JsonObject): boolean => body.kind === 'Status' && (body.apiVersion ?? 'v1') === 'v1';

/** Everything but the bodies, in the shape that `uniform` gives. */
function describe(event: AuditEvent, cluster: string): Write {
  const { auditID, verb, objectRef, responseStatus, annotations } = event;
  const receivedAt = normalTime(event.requestReceivedTimestamp ?? '');
  const time = normalTime(event.stageTimestamp ?? event.requestReceivedTimestamp ?? '');
  if (!time) throw new Unreadable('wrong shape: stageTimestamp is missing or invalid');
  const code = responseStatus?.code ?? codeFromBody(event);
  const user = event.user.username ?? '';
  const impersonated = event.impersonatedUser?.username;
  const accepted = code < 300;
  const mutations = annotations ? mutationsOf(annotations) : [];
  const write: Write = {
    cluster,
    auditID,
    time,
    receivedAt,
    verb,
    object: objectOf(objectRef, event.requestURI),
    version: objectRef.apiVersion || undefined,
    subresource: objectRef.subresource || undefined,
    user: impersonated || user,
    impersonator: impersonated ? user : undefined,
    pod: impersonated ? undefined : podOf(event),
    userAgent: event.userAgent || undefined,
    query: undefined,
    dryRun: annotations?.['command.gke.io/dryRun'] || asksForDryRun(event) ? true : undefined,
    code,
    refusal: accepted ? undefined : refusalOf(event),
    uid: (verb === 'delete' && accepted && textAt(responseStatus?.details, 'uid')) || objectRef.uid || undefined,
    precondition: (verb === 'update' && objectRef.resourceVersion) || undefined,
    request: undefined,
    response: undefined,
    managedFields: undefined,
    mutations: mutations.length > 0 ? mutations : undefined,
    redactionKey: undefined,
    watched: undefined,
    note: undefined,
    implied: undefined,
    sentAs: undefined,
    forecast: undefined,
  } satisfies Write & Record<keyof Write, unknown>;
  if (typeof event.requestURI === 'string') readQuery(write, event.requestURI);
  return write;
}

function podOf({ user }: AuditEvent): string | undefined {
  const [pod] = itemsOf(dig(user.extra, 'authentication.kubernetes.io/pod-name'));
  return typeof pod === 'string' ? pod : undefined;
}

/** Some shippers drop `responseStatus`. A response body still tells how the request ended. */
function codeFromBody({ responseObject: response, verb }: AuditEvent): number {
  if (!isObject(response)) throw new Unreadable('wrong shape: responseStatus is missing or invalid');
  if (isStatus(response) && response.status === 'Failure')
    return typeof response.code === 'number' ? response.code : 500;
  return verb === 'create' ? 201 : 200;
}

function readQuery(write: Write, uri: string): void {
  write.query = {};
  const start = uri.indexOf('?');
  if (start < 0) return;
  const parameters = new URLSearchParams(uri.slice(start + 1));
  const fieldManager = parameters.get('fieldManager');
  const force = parameters.get('force');
  if (fieldManager) write.query.fieldManager = fieldManager;
  // The server takes anything but these two for true.
  if (force !== null) write.query.force = !/^(false|0)$/i.test(force);
  if (parameters.get('dryRun')) write.dryRun = true;
  if (write.verb !== 'deletecollection') return;
  if (['fieldSelector', 'limit', 'continue'].some((name) => parameters.get(name))) write.query.isNarrowed = true;
  else write.query.labelSelector = parameters.get('labelSelector') || undefined;
}

/** A delete and an eviction carry their options in the body. */
function asksForDryRun({ verb, objectRef, requestObject }: AuditEvent): boolean {
  const options = objectRef.subresource === 'eviction' ? dig(requestObject, 'deleteOptions') : requestObject;
  const dryRun = verb.startsWith('delete') || objectRef.subresource === 'eviction' ? dig(options, 'dryRun') : undefined;
  return Array.isArray(dryRun) && dryRun.length > 0;
}

function refusalOf({ responseStatus, responseObject }: AuditEvent): Write['refusal'] {
  const reason = responseStatus?.reason ?? textAt(responseObject, 'reason');
  const message = responseStatus?.message ?? textAt(responseObject, 'message') ?? '';
  const named = dig(responseStatus?.details ?? dig(responseObject, 'details'), 'causes');
  const causes = itemsOf(named).flatMap((cause) => textAt(cause, 'field') ?? []);
  // Read here, since redaction hashes the policy's name in the message.
  const preventer = preventerIn(message);
  return { reason: reason || undefined, message, causes: causes.length > 0 ? causes : undefined, preventer };
}

function setResponse(write: Write, response: JsonObject): void {
  write.response = withoutManagedFields(response);
  write.managedFields = uncheckedManagedFieldsOf(response);
  write.uid = textAt(response, 'metadata', 'uid') || write.uid;
  const name = textAt(response, 'metadata', 'name');
  write.object.name ||= oneLine(name);
  // Without the URI, only the stored object shows that the request's namespace was a stray one.
  if (!write.query && name && write.object.namespace && !dig(response, 'metadata', 'namespace'))
    write.object = objectOf({ ...write.object, apiGroup: write.object.group, namespace: '' });
}

function impliedDeletes(collection: Write, list: JsonObject): Write[] {
  const kind = textAt(list, 'kind')?.replace(/List$/, '');
  const type = kind && list.apiVersion ? { kind, apiVersion: list.apiVersion } : undefined;
  const { group: apiGroup, resource } = collection.object;
  return itemsOf(list.items)
    .filter(isObject)
    .map((item) => {
      const namespace = textAt(item, 'metadata', 'namespace') ?? collection.object.namespace;
      const write = uniform({
        ...collection,
        verb: 'delete',
        object: objectOf({ apiGroup, resource, namespace }),
        implied: true,
        // A selector quotes labels, where no redaction would find them.
        query: collection.query && {},
      });
      setResponse(write, withoutManagedFields({ ...type, metadata: item.metadata ?? null }));
      return write;
    })
    .filter(({ object }) => object.name !== '');
}
