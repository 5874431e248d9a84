// A checkpoint as stores keep it. Only what this schema lists is stored, so the engine's own types are free to change.
import * as z from 'zod';
import { accountOf } from '../findings/tally.ts';
import { type Author, NOBODY_KNOWN } from '../history/author.ts';
import { EMPTY_LEDGER, type Marked, marksIn, withMarks } from '../history/ledger.ts';
import { applyDelta, type Delta, deltaOf } from '../json/delta.ts';
import { type Path, valueAt } from '../json/path.ts';
import type { Json, JsonObject } from '../json/value.ts';
import { memoryOf } from '../judge/memory.ts';
import { PROOF_KINDS } from '../model/confidence.ts';
import { actorSchema, victimSchema } from '../model/party-schema.ts';
import { SEVERITIES } from '../model/severity.ts';
import type { Checkpoint } from './auditor.ts';
import { findingSchema } from './schemas.ts';

const json = z.custom<Json>();
const path = z.array(z.string()).readonly();
const flag = z.literal(true).optional();
const run = { count: z.int(), firstSeen: z.string(), lastSeen: z.string() };
/** An index into `authors`. */
const author = z.int();

const mark = z.object({
  path,
  author,
  origin: z.enum(['created', 'carried', 'inferred', 'whole']).optional(),
  applied: z.boolean().optional(),
  time: z.string().optional(),
  removedAt: z.int().optional(),
  /** A list is told against the one that the object has there now. */
  previous: z.custom<Delta>().optional(),
  claims: z.array(z.object({ replica: z.string(), value: json })).optional(),
  displaced: z.object({ author, value: json.optional(), created: z.boolean().optional() }).optional(),
  auditID: z.string().optional(),
  additions: z.array(z.object({ index: z.int(), author })).optional(),
  pruned: flag,
});

const handback = z.object({
  victim: victimSchema.optional(),
  manager: z.string().optional(),
  bar: z.enum(['meant', 'mixed', 'prunes', 'applied', 'declared']).optional(),
});

const { shape } = findingSchema;
const finding = z.object({
  rule: z.string(),
  severity: z.enum(SEVERITIES),
  proof: z.enum(PROOF_KINDS).optional(),
  mayBeRelease: z.boolean().optional(),
  parties: z.string(),
  path: z.string(),
  actor: actorSchema.extend({ webhook: z.string().optional() }),
  victims: z.array(victimSchema),
  run: z.object({ ...run, auditIDs: z.array(z.string()) }),
  account: findingSchema
    .pick({ title: true, explanation: true, reason: true, changes: true, patchType: true, evidence: true, fix: true })
    .extend({ lists: z.custom<JsonObject>().optional() }),
  losses: z
    .array(z.object({ path, before: json.optional(), after: json.optional(), handback: handback.optional() }))
    .optional(),
  destroyed: shape.losses,
  overwritten: z.array(z.string()).optional(),
  lossCount: z.int().optional(),
  overflows: z.boolean().optional(),
  provisional: z.boolean().optional(),
  stands: z.boolean(),
  orphaned: z.boolean(),
  harm: shape.harm,
  prevented: shape.prevented,
});

const checkpointSchema = z.compile(
  z.object({
    version: z
      .object({
        object: z.custom<JsonObject>(),
        managedFields: z.custom<JsonObject[]>().optional(),
        redactionKey: z.string().optional(),
        doubt: z.enum(['status', 'everything', 'content']).optional(),
      })
      .optional(),
    gone: z.string().optional(),
    mutator: author.optional(),
    tenders: z.array(z.string()).default([]),
    finalizing: z.array(z.string()).default([]),
    deletion: z.object({ by: author, time: z.string() }).optional(),
    unseenAt: z.string().optional(),
    writes: z.int(),
    authors: z.array(
      victimSchema.extend({
        client: z.string().optional(),
        pod: z.string().optional(),
        role: z.enum(['person', 'control-plane', 'server']).optional(),
        tool: z.string().optional(),
        byHand: flag,
      }),
    ),
    /** A path comes before those below it. */
    marks: z.array(mark),
    /** What the judge remembers. */
    precedents: z.array(z.object({ path, is: z.enum(['destroyed', 'restored']), author })),
    findings: z.array(finding),
    /** By rule, then by a key of the rule's own. A rule that changes what it remembers changes its keys. */
    memories: z.array(z.tuple([z.string(), z.array(z.tuple([z.string(), z.unknown()]))])),
    dropped: z.array(z.object({ rule: z.string(), severity: z.enum(SEVERITIES), ...run })).optional(),
  }),
);

export type StoredCheckpoint = z.infer<typeof checkpointSchema>;

export function saveCheckpoint({ state, memory, tallies, memories, dropped }: Checkpoint): StoredCheckpoint {
  const indexes = new Map<string, number>();
  // Most marks share a few authors, so each is turned into text only once.
  const known = new Map<Author, number>();
  function indexOf(who: Author): number {
    if (!known.has(who)) {
      const key = JSON.stringify(who, Object.keys(who).sort());
      if (!indexes.has(key)) indexes.set(key, indexes.size);
      known.set(who, indexes.get(key) as number);
    }
    return known.get(who) as number;
  }
  const deltaAt = (at: Path, value: Json): Delta =>
    (Array.isArray(value) && deltaOf(valueAt(state.version?.object, at), value)) || ['=', value];
  const { ledger, mutator, deletion, ...rest } = state;
  const marks = marksIn(ledger).map(([at, mark]) =>
    Object.assign({}, mark, {
      path: at,
      author: indexOf(mark.author),
      previous: mark.previous === undefined ? undefined : deltaAt(at, mark.previous),
      additions: mark.additions?.map((added) => ({ ...added, author: indexOf(added.author) })),
      displaced: mark.displaced && { ...mark.displaced, author: indexOf(mark.displaced.author) },
    }),
  );
  return checkpointSchema.parse({
    ...rest,
    marks,
    precedents: [...memory.values()].map((one) => ({ ...one, author: indexOf(one.author) })),
    mutator: mutator && indexOf(mutator),
    deletion: deletion && { ...deletion, by: indexOf(deletion.by) },
    authors: [...indexes.keys()].map((key) => JSON.parse(key)),
    findings: tallies.map((tally) => ({ ...tally, account: accountOf(tally) })),
    memories,
    dropped,
  });
}

export function loadCheckpoint(stored: StoredCheckpoint): Checkpoint {
  const { authors, marks, precedents, mutator, deletion, findings, memories, dropped, ...rest } = stored;
  const authorAt = (index: number): Author => authors[index] ?? NOBODY_KNOWN;
  const marked = marks.map(({ path: at, author, displaced, additions, previous, ...facts }): Marked => {
    const former = displaced && { ...displaced, author: authorAt(displaced.author) };
    const parts = additions?.map((added) => ({ ...added, author: authorAt(added.author) }));
    const earlier =
      previous && applyDelta(previous[0] === '=' ? undefined : valueAt(rest.version?.object, at), previous);
    return [at, { ...facts, previous: earlier, author: authorAt(author), displaced: former, additions: parts }];
  });
  return {
    state: {
      ...rest,
      ledger: withMarks(EMPTY_LEDGER, marked),
      mutator: mutator === undefined ? undefined : authorAt(mutator),
      deletion: deletion && { ...deletion, by: authorAt(deletion.by) },
    },
    memory: memoryOf(precedents.map((one) => ({ ...one, author: authorAt(one.author) }))),
    tallies: findings,
    memories,
    dropped,
  };
}
