import type { Json } from '../json/value.ts';
import { parseJson } from './damage.ts';
import { isCompletedWrite } from './event.ts';
import { matchEnd, nested } from './json-grammar.ts';
import { mutationsOf } from './mutations.ts';
import { objectOf } from './object-ref.ts';
import { generatedName, LONGEST_CUT } from './parse-event.ts';
import { headOf, statusAt, tailAt } from './server-layout.ts';
import { normalTime } from './time.ts';
import { uniform } from './uniform.ts';
import { succeeded, type Write } from './write.ts';

/** A write whose bodies were checked but not parsed: enough to count it, and to tell whether it needs a closer look. */
export interface Skimmed {
  /** Its bodies are empty stand-ins, but for a patch. That is not redacted, so only counts may be made of it. */
  write: Write;
  /** The response as JSON. */
  response?: string;
}

const [REQUEST_KEY, RESPONSE_KEY] = [',"requestObject":', ',"responseObject":'];
const BODY = new RegExp(nested(16), 'y');
/** With these, a patch's type depends on what is in its bodies. */
const APPLY_OPTIONS = /fieldManager|force|%/;
const DRY_RUN = /dryRun|%/;

/** The body under that key, if it is there and well formed. */
function bodyAt(text: string, start: number, key: string): string | undefined {
  const end = text.startsWith(key, start) ? matchEnd(BODY, text, start + key.length) : -1;
  return end < 0 ? undefined : text.slice(start + key.length, end);
}

/** Reads one event in the API server's own layout. Undefined for whatever is unusual, which is left to the parser. */
export function skim(bytes: Buffer, cluster: string): Skimmed | undefined {
  const text = bytes.length > LONGEST_CUT ? '' : bytes.toString('latin1');
  const head = headOf(text);
  const status = head && statusAt(text, head.end);
  if (!head || !status || !isCompletedWrite(head.verb, head.stage)) return undefined;
  const { auditID, uri, user, userAgent, objectRef } = head;
  const verb = head.verb as Write['verb'];
  const query = uri.includes('?') ? uri.slice(uri.indexOf('?')) : '';
  if (DRY_RUN.test(query) || (verb === 'patch' && (APPLY_OPTIONS.test(query) || status.code !== 200))) return undefined;

  let at = status.end;
  const request = bodyAt(text, at, REQUEST_KEY);
  if (request) at += REQUEST_KEY.length + request.length;
  const response = bodyAt(text, at, RESPONSE_KEY);
  if (response) at += RESPONSE_KEY.length + response.length;
  const tail = tailAt(text, at);
  const time = tail && normalTime(tail.time);
  if (!time || (tail.annotations?.includes('.admission.') && mutationsOf(JSON.parse(tail.annotations)).length > 0))
    return undefined;

  const object = objectOf(objectRef);
  if (verb === 'create') object.name ||= generatedName(text) ?? '';
  const write = uniform({ cluster, auditID, time, verb, object, user, code: status.code });
  write.userAgent = userAgent;
  write.subresource = objectRef.subresource;
  write.query = {};
  if (verb === 'update') write.precondition = objectRef.resourceVersion;
  // A patch is classified by its body.
  if (request) write.request = verb === 'patch' ? (parseJson(request) as Json | undefined) : {};
  if (request && !write.request) return undefined;
  if (!response?.startsWith('{') || response.startsWith('{"kind":"Status"') || !succeeded(write)) return { write };
  write.response = {};
  return { write, response };
}
