import type { JsonObject } from '../json/value.ts';
import type { Write } from './write.ts';

/** The name of the policy in infra/record-policy.yaml, which is also the prefix of its audit annotations. */
export const RECORD_POLICY = 'patchwatch-record';

/** Stands for the value of a key that only a note has shown. */
export const NOT_RECORDED = '[not recorded]';

/** Whether a stand-in is among the value's parts. That of an edited value goes on after the words. */
export const isUnrecorded = (value: unknown): boolean => JSON.stringify(value ?? null).includes(NOT_RECORDED);

/** What a creation follows. */
export const NO_VERSION = '0';

/** What the record policy noted of a write that has no bodies. */
export interface Note {
  /** The resourceVersion that the write replaced. The new one is not known. */
  follows: string;
  /**
   * Parts of the object: all its finalizers, its owner references if they changed, and some keys. A key has null for
   * its value, or true once the write has edited it. Both are absent if an update added and removed nothing.
   */
  before?: JsonObject;
  after?: JsonObject;
  /** Those of `before`, for the parts that lost something. */
  managedFields?: JsonObject[];
  /** The field manager that the request named. */
  manager?: string;
  /** Whether that manager's managedFields show only applies, or only other writes. */
  applies?: boolean;
  /** It also changed the spec or the status. */
  changesMore?: true;
  /** `too-large`: the policy skipped a part of the object. `unreadable`: the note is cut, or of an abandoned attempt. */
  flaw?: 'too-large' | 'unreadable';
}

/** Whether the write would have a note if the policy were in force. */
export const lacksNote = ({ note, request, response, code, dryRun, verb, subresource = 'status' }: Write): boolean =>
  !note &&
  !response &&
  request === undefined &&
  code < 300 &&
  !dryRun &&
  !verb.startsWith('delete') &&
  subresource === 'status';

/** What the policy did for one kind's writes without bodies. */
export interface Recording {
  /** How many have a whole note. Absent if the policy has noted none. */
  recorded?: number;
  /** The time of the last note, if a later write has none. */
  recordingStoppedAfter?: string;
}
