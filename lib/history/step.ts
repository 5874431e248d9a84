import type { Change } from '../json/path.ts';
import { isObject, type JsonObject } from '../json/value.ts';
import type { Classification } from '../model/write-type.ts';
import type { ManagedFields } from '../patch/managed-fields.ts';
import type { Admitted } from './admission.ts';
import type { Author } from './author.ts';
import type { Authorship } from './authorship.ts';
import type { Edit } from './edits.ts';
import type { Circumstances } from './overwrite.ts';
import type { Request } from './request.ts';
import type { Placed } from './restore.ts';
import type { Deletion, ObjectState } from './state.ts';
import type { Version } from './version.ts';

export const OUTCOMES = ['created', 'changed', 'unchanged', 'deleted', 'refused', 'unseen'] as const;

/** A write, with what was known when it arrived. */
export interface Arrival {
  write: Placed;
  author: Author;
  classification: Classification;
  request: Request;
  /** The last version known before it. */
  before?: JsonObject;
  /** Who had written what, before it. */
  earlier?: Authorship;
  /** Those of its response. */
  managed: ManagedFields;
  /** What differs between two variants of this object. */
  diff(before: JsonObject, after: JsonObject): Change[];
}

/** A write that led from one known version to the next. */
export type Passage = Arrival & { earlier: Authorship; next: Version; admitted: Admitted[] };

/** One write in its place in a history. It holds facts, and no verdict. */
export interface Step extends Arrival {
  outcome: (typeof OUTCOMES)[number];
  /** It begins an object, which has nothing to do with earlier ones of that name. */
  fresh?: boolean;
  /** It shows that the log lacks a write. It is blamed for nothing. */
  afterGap: boolean;
  /** The field manager of a server-side apply that lies in that gap. */
  unloggedApplier?: string;
  after?: JsonObject;
  changes: Change[];
  /** Present if the log is complete enough to hold the writer to its `edits`. */
  circumstances?: Circumstances;
  edits: Edit[];
  admitted: Admitted[];
  /** The changes that the request asked for, less what it merely left out of others' fields. */
  intended: Change[];
  /** What the next write starts from. */
  state: ObjectState;
  /** Who asked for the object to be deleted, and when. */
  deletion?: Deletion;
}

/** What a write did. Whatever is left out, it did not do. */
export type Effect = Pick<Step, 'outcome' | 'state'> & Partial<Step>;

export const stepOf = (arrival: Arrival, effect: Effect): Step =>
  Object.assign({ afterGap: false, changes: [], edits: [], admitted: [], intended: [] }, arrival, effect);

/** What the request asks to change, in the part of the object that it can reach. */
export function attemptedBy({ before, request, write, diff }: Arrival): Change[] {
  const asked = before && isObject(request.asked) ? diff(before, request.asked) : [];
  return asked.filter(({ path }) => (path[0] === 'f:status') === (write.subresource === 'status'));
}
