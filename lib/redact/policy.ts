import { isShared, once } from '../json/share.ts';
import type { Json } from '../json/value.ts';
import type { ObjectRef } from '../model/write.ts';
import type { Encoding } from './roles.ts';

/** The fields of a kind whose values are all secret, and how each is written. */
export type DataFields = Record<string, Encoding | 'lines'>;

export function dataFieldsOf({ group, resource, namespace, name }: ObjectRef, maps: boolean): DataFields | undefined {
  // It maps IAM roles to users, and who dropped which role is the whole finding.
  const isAwsAuth = namespace === 'kube-system' && name === 'aws-auth';
  if (group === '' && resource === 'secrets') return { data: 'base64', stringData: 'utf8' };
  if (group === '' && resource === 'configmaps' && maps && !isAwsAuth) return { data: 'lines', binaryData: 'base64' };
}

/** What is secret in one object. */
export interface Policy {
  data?: DataFields;
  /** Whether free text is hashed. */
  credentials: boolean;
  isBuiltIn: boolean;
  /** It is JSON inside free text, where no schema vouches for a key or a name. */
  isInText?: true;
  /** The user's patterns, with `[*]` for every list entry. */
  paths: string[];
  hash(value: string, encoding?: Encoding): string;
  /** Policies of one name hash alike. Without one, no result is remembered. */
  name?: string;
  /** Hears of each value that is hashed, as it was sent. */
  note?(value: string): void;
}

/** A part that versions share is redacted once. `how` must name all else that the result depends on. */
export const oncePerPolicy = (part: Json, { name }: Policy, how: string, redact: () => Json): Json =>
  name !== undefined && isShared(part) ? once(part, `${how} ${name}`, redact) : redact();
