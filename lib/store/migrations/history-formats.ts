// The histories of earlier releases. Both kept managedFields as text, and in both a mark that was `harmful` stood for
// what the judge now notes itself.

import type { Checkpoint } from '../../engine/auditor.ts';
import { type StoredCheckpoint, saveCheckpoint } from '../../engine/stored-checkpoint.ts';
import { FORMAT, type StoredHistory } from '../../engine/stored-history.ts';
import type { Tally } from '../../findings/tally.ts';
import type { Handback } from '../../fixes/handback.ts';
import { EMPTY_LEDGER, type Mark, withMarks } from '../../history/ledger.ts';
import type { PackedWrite } from '../../history/packing.ts';
import type { ObjectState } from '../../history/state.ts';
import type { Version } from '../../history/version.ts';
import { applyDelta, deltaOf } from '../../json/delta.ts';
import { type Path, samePath } from '../../json/path.ts';
import type { Json } from '../../json/value.ts';
import { memoryOf } from '../../judge/memory.ts';
import { proofIn } from '../../model/released-confidence.ts';

type StoredTally = StoredCheckpoint['findings'][number];
type EarlierVersion = Omit<Version, 'managedFields'> & { managedFields?: string };

interface Format1Ledger {
  mark?: Mark & { harmful?: true };
  below?: Record<string, Format1Ledger>;
}

/** The engine's state as it then was. */
interface Format1 extends Pick<Checkpoint, 'memories'> {
  state: Omit<ObjectState, 'ledger' | 'version'> & { ledger: Format1Ledger; version?: EarlierVersion };
  book: (Tally & { stakes?: string[] })[];
}

interface Format2 extends Omit<StoredCheckpoint, 'precedents' | 'marks' | 'version' | 'findings'> {
  findings: (StoredTally & { account: { handbacks?: (Handback & { path: Path })[] } })[];
  version?: EarlierVersion;
  marks: (Omit<StoredCheckpoint['marks'][number], 'previous'> & { harmful?: true; previous?: Json })[];
}

/** A history or a segment of any release, as this release would have stored it. */
export function inCurrentFormat(stored: StoredHistory): StoredHistory {
  const { format, window } = stored;
  if (format === FORMAT) return stored;
  if (format > FORMAT) throw new Error(`This history has format ${format}, which needs a newer patchwatch.`);
  const earlier = stored.checkpoint as Format1 | Format2 | undefined;
  const checkpoint = earlier && ('book' in earlier ? fromFormat1(earlier) : fromFormat2(earlier));
  return { ...stored, format: FORMAT, checkpoint, window: withEntries(window) };
}

/** Migrates the history only when it is used, so that one which cannot be read fails its own object and not the batch. */
export const migratedAsRead = <Holder extends { history: StoredHistory }>(record: Holder): Holder =>
  record.history.format === FORMAT
    ? record
    : {
        ...record,
        get history() {
          return inCurrentFormat(record.history);
        },
      };

function withEntries(window: PackedWrite[]): PackedWrite[] {
  let text: Json | undefined;
  let entries: Json | undefined;
  return window.map((write) => {
    if (write.managedFields === undefined) return write;
    const before = entries;
    text = applyDelta(text, write.managedFields);
    entries = JSON.parse(text as string) as Json;
    return { ...write, managedFields: deltaOf(before, entries) };
  });
}

const parsed = (version: EarlierVersion | undefined): Version | undefined =>
  version && { ...version, managedFields: version.managedFields ? JSON.parse(version.managedFields) : undefined };

function fromFormat1({ state, book, memories }: Format1): StoredCheckpoint {
  const marksIn = ({ mark, below = {} }: Format1Ledger, path: Path): [Path, Mark & { harmful?: true }][] => {
    const deeper = Object.entries(below).flatMap(([segment, child]) => marksIn(child, [...path, segment]));
    return mark ? [[path, mark], ...deeper] : deeper;
  };
  const marks = marksIn(state.ledger, []);
  const stored = saveCheckpoint({
    state: { ...state, version: parsed(state.version), ledger: withMarks(EMPTY_LEDGER, marks) },
    memory: memoryOf(marks.flatMap(([path, mark]) => accidentAt(path, mark))),
    tallies: book.map((tally) => ({ ...tally, overwritten: tally.stakes })),
    memories,
  });
  return { ...stored, findings: stored.findings.map(withProof) };
}

const fromFormat2 = (checkpoint: Format2): StoredCheckpoint => ({
  ...checkpoint,
  version: parsed(checkpoint.version),
  marks: checkpoint.marks.map(({ harmful: _, previous, ...mark }) => ({
    ...mark,
    previous: previous === undefined ? undefined : ['=', previous],
  })),
  precedents: checkpoint.marks.flatMap((mark) => accidentAt(mark.path, mark)),
  findings: checkpoint.findings.map(withHandbacks).map(withProof),
});

/** They were listed in the account, apart from their losses. */
function withHandbacks({
  account: { handbacks = [], ...account },
  losses,
  ...tally
}: Format2['findings'][number]): StoredTally {
  const handbackAt = (at: Path): Handback | undefined =>
    handbacks.filter(({ path }) => samePath(path, at)).map(({ path: _, ...handback }) => handback)[0];
  return { ...tally, account, losses: losses?.map((loss) => ({ ...loss, handback: handbackAt(loss.path) })) };
}

const withProof = (tally: StoredTally): StoredTally => ({
  ...tally,
  proof: tally.severity === 'low' ? undefined : proofIn({ ...tally, ...tally.account }),
});

const accidentAt = <Who>(
  path: Path,
  { harmful, displaced }: { harmful?: true; displaced?: { author: Who } },
): { path: Path; is: 'destroyed'; author: Who }[] =>
  harmful && displaced ? [{ path, is: 'destroyed', author: displaced.author }] : [];
