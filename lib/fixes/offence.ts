import type { Change } from '../json/path.ts';
import type { JsonObject } from '../json/value.ts';
import type { RuleName } from '../model/finding.ts';
import type { Actor, Victim } from '../model/party-schema.ts';
import type { ObjectRef, Write } from '../model/write.ts';
import type { Classification } from '../model/write-type.ts';
import type { Restorable } from './handback.ts';

/** What a rule knows of the write that it blames: enough to say what should have been sent. */
export interface Offence {
  rule: RuleName;
  write: Write;
  actor: Actor;
  victims: Victim[];
  /** Every loss was meant, as far as the request shows. */
  aimed?: boolean;
  classification: Classification;
  before?: JsonObject;
  after?: JsonObject;
  /** What the write destroyed or brought back. For a loop or an unguarded patch, the fields at stake. */
  losses: Change[];
  /** What else it destroyed, which is another finding's or none's. */
  alsoLost?: Change[];
  /** The write's other changes, which are taken to be what the actor meant. */
  intended: Change[];
}

export const allLost = ({ losses, alsoLost = [] }: Offence): Change[] => [...losses, ...alsoLost];

/** What is still lost, against the last version seen. */
export interface Damage {
  rule: RuleName;
  object: ObjectRef;
  actor: Actor;
  /** Of the offending write. */
  subresource?: string;
  /** The version before the offence, which knows where a lost list entry stood. */
  before?: JsonObject;
  /** Absent when the object is gone. */
  current?: JsonObject;
  losses: Restorable[];
}
