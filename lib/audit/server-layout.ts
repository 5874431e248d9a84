// An event exactly as the API server writes it: these members, in this order, with no spaces. One pattern checks and
// reads that several times faster than the parser. Any other layout takes the general way, with the same result.
import { COMPACT, matchAt, SCALAR, STRING } from './json-grammar.ts';

/** ASCII with no escapes, so that its bytes are its value. */
const PLAIN = '[ !#-[\\]-~]';
const TEXTS = `\\[${STRING}(?:,${STRING})*\\]`;

const member = (name: string): string => `"${name}":"(${PLAIN}+)"`;
const optional = (name: string, value: string): string => `(?:,"${name}":${value})?`;
const optionalText = (name: string): string => `(?:,${member(name)})?`;

const USER =
  `\\{${member('username')}${optional('uid', STRING)}${optional('groups', TEXTS)}` +
  `${optional('extra', COMPACT.object(TEXTS))}\\}`;
const REFERENCE =
  `\\{${member('resource')}${optionalText('namespace')}${optionalText('name')}${optional('uid', STRING)}` +
  `${optionalText('apiGroup')}${optional('apiVersion', STRING)}${optionalText('resourceVersion')}` +
  `${optionalText('subresource')}\\}`;

const HEAD = new RegExp(
  `\\{(?:"kind":"Event","apiVersion":${STRING},)?"level":${STRING},${member('auditID')},${member('stage')},` +
    `"requestURI":(${STRING}),${member('verb')},"user":${USER}${optional('sourceIPs', TEXTS)}` +
    `${optionalText('userAgent')},"objectRef":${REFERENCE}`,
  'y',
);
const STATUS = new RegExp(
  `,"responseStatus":\\{"metadata":\\{\\},${COMPACT.membersBefore('code', `(?:${SCALAR}|${COMPACT.object(SCALAR)})`)}` +
    '"code":([1-5]\\d\\d)\\}',
  'y',
);
const TAIL = new RegExp(
  `,"requestReceivedTimestamp":${STRING},${member('stageTimestamp')}` +
    `${optional('annotations', `(${COMPACT.object(STRING)})`)}\\}$`,
  'y',
);

/** What comes before an event's status and bodies. */
export interface Head {
  auditID: string;
  stage: string;
  /** As JSON. */
  uri: string;
  verb: string;
  user: string;
  userAgent?: string;
  objectRef: Partial<
    Record<'resource' | 'namespace' | 'name' | 'apiGroup' | 'resourceVersion' | 'subresource', string>
  >;
  end: number;
}

export function headOf(text: string): Head | undefined {
  const found = matchAt(HEAD, text, 0);
  if (!found) return undefined;
  return {
    auditID: found[1] as string,
    stage: found[2] as string,
    uri: found[3] as string,
    verb: found[4] as string,
    user: found[5] as string,
    userAgent: found[6],
    objectRef: {
      resource: found[7],
      namespace: found[8],
      name: found[9],
      apiGroup: found[10],
      resourceVersion: found[11],
      subresource: found[12],
    },
    end: HEAD.lastIndex,
  };
}

export function statusAt(text: string, start: number): { code: number; end: number } | undefined {
  const found = matchAt(STATUS, text, start);
  return found ? { code: Number(found[1]), end: STATUS.lastIndex } : undefined;
}

/** What follows the bodies, if it ends the text. The annotations stay JSON. */
export function tailAt(text: string, start: number): { time: string; annotations?: string } | undefined {
  const found = matchAt(TAIL, text, start);
  return found ? { time: found[1] as string, annotations: found[2] } : undefined;
}
