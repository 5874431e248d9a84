import { NOBODY_KNOWN } from '../history/author.ts';
import { Authorship } from '../history/authorship.ts';
import { editsIn } from '../history/edits.ts';
import type { Circumstances, Overwrite } from '../history/overwrite.ts';
import type { Step } from '../history/step.ts';
import { endsInList } from '../json/path.ts';
import { caseOf, verdictOf, WholeWrite } from './case.ts';
import { EXCUSES } from './excuses.ts';
import { INTENT, isBlind, PLANTED, UNAWARE } from './intent.ts';
import { type Memory, memoryAfter, recalled, withRepairs } from './memory.ts';
import { flipOf } from './protest.ts';
import { MAY_BE_OWNER, UNSIGNED } from './unsigned.ts';
import type { Judged, JudgedStep } from './verdict.ts';

/** The verdicts on one step, given what the judge remembers of those before it. It changes no argument. */
export function judge(step: Step, memory: Memory): JudgedStep {
  const { author, state } = step;
  const earlier = step.earlier && withRepairs(step.earlier, memory);
  const circumstances = step.circumstances && earlier && { ...step.circumstances, earlier };
  const edits = !circumstances ? [] : earlier === step.earlier ? step.edits : editsIn(circumstances);
  const overwrites = circumstances ? edits.flatMap((edit) => recalled(edit, memory, circumstances) ?? []) : [];
  const judged = circumstances && overwrites.length > 0 ? verdictsOn(overwrites, circumstances) : [];
  const counted = new Map(judged.filter(({ verdict }) => verdict.is !== 'excused').map((one) => [one.path, one]));
  const remembered = memoryAfter(memory, step, edits, counted);
  let later: Authorship | undefined;
  return {
    overwrites: [...counted.values()],
    excused: judged.filter(({ path }) => !counted.has(path)),
    flips: edits.flatMap((edit) => (counted.has(edit.change.path) ? [] : (flipOf(edit, author) ?? []))),
    memory: remembered,
    authorOf(path) {
      later ??= state.version && withRepairs(new Authorship(state.ledger, state.version), remembered);
      return later?.markOf(path).author ?? NOBODY_KNOWN;
    },
    // New fields come first: in Node 20, adding one after a leading spread is thirty times slower.
    ...step,
    earlier,
  };
}

/** Gives each overwrite the first excuse that fits, else the first reading of its writer's intent that does. */
function verdictsOn(overwrites: Overwrite[], circumstances: Circumstances): Judged[] {
  const whole = new WholeWrite(circumstances);
  return overwrites.map((overwrite) => {
    const facts = caseOf(overwrite, circumstances, whole);
    const [reasons, otherwise] = overwrite.unsigned ? [UNSIGNED, MAY_BE_OWNER] : [INTENT, UNAWARE];
    const isPlanted = PLANTED.applies(facts);
    const intent = isPlanted ? PLANTED : (reasons.find(({ applies }) => applies(facts)) ?? otherwise);
    const read = Object.assign(facts, { meant: intent.is === 'meant' });
    const needsNoExcuse = isPlanted || overwrite.kind === 'repaired' || overwrite.prunedInTurn || overwrite.unsigned;
    const excuse = needsNoExcuse ? undefined : EXCUSES.find(({ applies }) => applies(read));
    const isEntry = overwrite.kind === 'removed' && endsInList(overwrite.path);
    return {
      verdict: excuse ? verdictOf(excuse, read) : verdictOf(intent, facts),
      isBlind: excuse?.untilLivelock !== 'taker' && isBlind(facts, intent),
      ownEntries: isEntry ? whole.ownEntriesBeside(overwrite.path) : undefined,
      ...overwrite,
    };
  });
}
