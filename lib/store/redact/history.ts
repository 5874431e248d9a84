// The one module of the stores that knows what a history holds.

import { advance } from '../../engine/advance.ts';
import type { Checkpoint } from '../../engine/auditor.ts';
import { loadCheckpoint, saveCheckpoint } from '../../engine/stored-checkpoint.ts';
import { type StoredHistory, windowOf } from '../../engine/stored-history.ts';
import { accountOf, type Tally } from '../../findings/tally.ts';
import type { Ledger } from '../../history/ledger.ts';
import { pack } from '../../history/packing.ts';
import { isPartial, type Version } from '../../history/version.ts';
import { isField, type Path, parentOf, valueAt } from '../../json/path.ts';
import { rewriteItems, rewriteMembers } from '../../json/rewrite.ts';
import { isObject, type Json, type JsonObject, own } from '../../json/value.ts';
import { memoryOf } from '../../judge/memory.ts';
import type { Finding } from '../../model/finding.ts';
import type { Settings } from '../../model/settings.ts';
import type { Write } from '../../model/write.ts';
import type { Redactor } from '../../redact/redactor.ts';
import { redactHarm, redactPaths, redactQuotes } from './finding.ts';
import { ObjectRedactor, type StoredObject } from './object-redactor.ts';

/**
 * The history as it would be had its writes arrived through this redactor, so that the next write compares equal
 * where nothing has changed. `quotes` redacts the account of each finding.
 */
export function redactHistory(
  history: StoredHistory,
  object: StoredObject,
  redactor: Redactor,
  settings: Settings,
  quotes = redactQuotes,
): StoredHistory {
  const clear = windowOf(history);
  const writes = clear.map((write) => redactor.write(write));
  const stored = history.checkpoint;
  const checkpoint =
    stored && saveCheckpoint(redactCheckpoint(loadCheckpoint(stored), new ObjectRedactor(redactor, object), quotes));
  const [was, is] = [stored?.version, checkpoint?.version];
  shareKeyName(was ? [was, ...clear] : clear, is ? [is, ...writes] : writes);
  if (JSON.stringify([writes, checkpoint]) === JSON.stringify([clear, stored])) return history;
  const window = JSON.parse(JSON.stringify(pack(writes, { response: is?.object }).packed));
  const redacted = { ...history, checkpoint, window, keptIds: undefined };
  return { ...redacted, keptIds: idsToKeep(history, redacted, settings) };
}

/** Pairs each finding with the one that the same writes gave before, where its id has changed with its path. */
function idsToKeep(before: StoredHistory, after: StoredHistory, settings: Settings): StoredHistory['keptIds'] {
  if (Object.keys(before.findings).length === 0) return undefined;
  const findingsOf = (history: StoredHistory): Finding[] => advance(history, [], settings).findings;
  const [earlier, later] = [findingsOf(before), findingsOf(after)];
  const originOf = ({ rule, actor, auditIDs }: Finding): string => JSON.stringify([rule, actor, auditIDs]);
  const gone = earlier.filter(({ id }) => !later.some((other) => other.id === id));
  const pairs = later
    .filter(({ id }) => !earlier.some((other) => other.id === id))
    .flatMap((finding) => {
      const index = gone.findIndex((other) => originOf(other) === originOf(finding));
      return index < 0 ? [] : gone.splice(index, 1).map(({ id }) => [finding.id, id]);
    });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

/**
 * A text that held a hash and is now hashed whole will not equal that of a new write, so the redactor renames its key
 * to make a gap. Stored writes still compare with one another: they take the last one's name, and the gap follows it.
 */
function shareKeyName(before: (Version | Write)[], after: (Version | Write)[]): void {
  const last = after.findLastIndex(
    (one) => one.redactionKey && (!('verb' in one) || (one.response && !one.dryRun && !isPartial(one))),
  );
  const formerName = before[last]?.redactionKey ?? before.findLast((one) => one.redactionKey)?.redactionKey;
  const name = after[last]?.redactionKey ?? formerName;
  for (const [i, one] of after.entries()) {
    const former = before[i]?.redactionKey ?? formerName;
    if (one.redactionKey) one.redactionKey = former === formerName ? name : former;
  }
}

function redactCheckpoint(checkpoint: Checkpoint, redactor: ObjectRedactor, quotes: typeof redactQuotes): Checkpoint {
  const { state, tallies, memories } = checkpoint;
  const { object, managedFields, redactionKey } = state.version ?? {};
  const last = redactor.write({ response: object, managedFields, redactionKey });

  /** Among its neighbours, which may be all that marks it as secret: the `name` beside a `value`. */
  function valueIn(path: Path, value: Json | undefined): Json | undefined {
    if (value === undefined) return undefined;
    const [parent, step = ''] = [valueAt(object, parentOf(path)), path.at(-1)];
    if (!isField(step) || !isObject(parent)) return redactor.value(path, value);
    return own(redactor.value(parentOf(path), { ...parent, [step.slice(2)]: value }), redactor.lastStep(path).slice(2));
  }

  function redactLedger(node: Ledger, path: Path): Ledger {
    const { mark, below } = node;
    const children = [...(below ?? [])].map(([step, child]): [string, Ledger] => [
      redactor.lastStep([...path, step]),
      redactLedger(child, [...path, step]),
    ]);
    return {
      ...node,
      mark: mark && {
        ...mark,
        previous: valueIn(path, mark.previous),
        claims: mark.claims?.map((claim) => ({ ...claim, value: valueIn(path, claim.value) as Json })),
        displaced: mark.displaced && { ...mark.displaced, value: valueIn(path, mark.displaced.value) },
      },
      below: below && new Map(children),
    };
  }

  function redactTally(tally: Tally): Tally {
    const losses = tally.losses?.map((loss) => ({
      ...loss,
      before: valueIn(loss.path, loss.before),
      after: valueIn(loss.path, loss.after),
    }));
    const account = quotes(accountOf(tally), redactor);
    const lists = account.lists && (redactor.value([], account.lists) as JsonObject);
    const harm = tally.harm && redactHarm(tally.harm, redactor);
    const redacted = redactPaths({ ...tally, harm, losses, account: { ...account, lists } }, redactor);
    return { ...redacted, overwritten: tally.overwritten?.map((key) => redactor.paths(key)) };
  }

  /** Rules remember by actor and path. Within, a key may hold the gist of a refusal, and a change holds values. */
  const redactMemory = ([key, memory]: [string, unknown]): [string, unknown] => [
    redactor.paths(key),
    isObject(memory)
      ? Object.fromEntries(
          Object.entries(memory).map(([name, value]) => [redactor.message(name), redactChanges(value)]),
        )
      : memory,
  ];

  function redactChanges(value: Json): Json {
    if (Array.isArray(value)) return rewriteItems(value, redactChanges);
    if (!isObject(value)) return value;
    if (!Array.isArray(value.path)) return rewriteMembers(value, redactChanges);
    const path = value.path as string[];
    const redacted = rewriteMembers(value, (part, key) =>
      key === 'before' || key === 'after' ? (valueIn(path, part) as Json) : part,
    );
    return { ...redacted, path: [...redactor.path(path)] };
  }

  return {
    ...checkpoint,
    state: {
      ...state,
      version: state.version && {
        ...state.version,
        object: last.response as JsonObject,
        managedFields: last.managedFields,
        redactionKey: last.redactionKey,
      },
      ledger: redactLedger(state.ledger, []),
    },
    memory: memoryOf([...checkpoint.memory.values()].map((note) => ({ ...note, path: redactor.path(note.path) }))),
    tallies: tallies.map(redactTally),
    memories: memories.map(([rule, entries]) => [rule, entries.map(redactMemory)]),
  };
}
