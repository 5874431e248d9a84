import { type Dropped, type DroppedFindings, leastOf, MOST_TALLIES, withDropped } from '../findings/bounds.ts';
import { IgnoreList } from '../findings/ignore.ts';
import { recordLosses } from '../findings/losses.ts';
import type { Run } from '../findings/run.ts';
import { noteEnd, noteVersion, type Tallies, type Tally } from '../findings/tally.ts';
import { asVictim, NOBODY_KNOWN } from '../history/author.ts';
import { replay } from '../history/replay.ts';
import { type Deletion, EMPTY_STATE, type ObjectState } from '../history/state.ts';
import type { JsonObject } from '../json/value.ts';
import { judge } from '../judge/judge.ts';
import { EMPTY_MEMORY, type Memory } from '../judge/memory.ts';
import type { Judged, JudgedStep } from '../judge/verdict.ts';
import { outsidePointersIn } from '../kubernetes/outside.ts';
import type { Finding, RuleName } from '../model/finding.ts';
import { findingId } from '../model/identity.ts';
import type { Settings } from '../model/settings.ts';
import type { Place, Write } from '../model/write.ts';
import { RULES } from '../rules/index.ts';
import { formatNumber } from '../text/format.ts';
import { conclude } from './conclude.ts';
import { worstFirst } from './order.ts';

const LOSS_RULES = RULES.filter((rule) => 'severityOf' in rule);
const WRITE_RULES = RULES.filter((rule) => 'observe' in rule);

/** How many things one rule keeps count of in one history. */
const MOST_MEMORIES = 1000;

/** All that the writes so far have left behind. */
export interface Checkpoint {
  state: ObjectState;
  memory: Memory;
  tallies: Tallies;
  memories: [RuleName, [string, unknown][]][];
  dropped?: Dropped[];
  /** The object, as the last write named it. */
  place?: Place;
}

const BEGINNING: Checkpoint = { state: EMPTY_STATE, memory: EMPTY_MEMORY, tallies: [], memories: [] };

/** A judged step, and what the rules made of it. */
export interface AuditedStep extends JudgedStep {
  /** The overwrites that are now part of a finding. */
  reported: Judged[];
  /** Those that the settings told the rules to ignore. */
  ignored: ReadonlySet<Judged>;
  /** The findings that it counts toward, in the order in which the rules counted it. */
  sightings: (Tally & { id: string })[];
}

/** Runs the rules over one history, a write at a time and in the server's order. Every host uses it. */
export class Auditor {
  state: ObjectState;
  /** It counts what it has left out since this auditor was made. */
  readonly ignoreList: IgnoreList;
  /** The ids of the findings that it has dropped itself. They are no less true for that. */
  readonly droppedIds: string[] = [];
  #memory: Memory;
  #dropped: Dropped[];
  /** Known from the first step on. A stored history always has a write in its window. */
  #place: Place;
  readonly #tallies: Tallies;
  readonly #memories: Map<RuleName, Map<string, unknown>>;

  /** It never changes the checkpoint that it starts from. `renamed` gives the id by which users know a finding. */
  constructor(
    private readonly settings: Settings,
    { state, memory, tallies, memories, dropped = [], place }: Checkpoint = BEGINNING,
    private readonly renamed = (id: string): string => id,
  ) {
    this.state = state;
    this.#memory = memory;
    this.#dropped = dropped;
    this.#place = place as Place;
    this.#tallies = tallies.map((tally) => ({ ...tally }));
    this.#memories = new Map(memories.map(([rule, entries]) => [rule, new Map(entries)]));
    this.ignoreList = new IgnoreList(settings.ignore);
  }

  step(write: Write): AuditedStep {
    const [tallies, settings, held] = [this.#tallies, this.settings, this.state.version?.object];
    const step = judge(replay(this.state, write, settings), this.#memory);
    this.state = step.state;
    this.#memory = step.memory;
    this.#place = { cluster: write.cluster, object: write.object };
    if (step.fresh && held) this.#end(held, write);
    if (step.after && (step.outcome === 'changed' || step.outcome === 'deleted')) noteVersion(tallies, step.after);
    const [reported, ignored] = recordLosses(LOSS_RULES, step, tallies, this.ignoreList);
    for (const rule of WRITE_RULES) {
      if (write.dryRun && !rule.readsDryRuns) continue;
      if (!rule.concerns(step) && !this.#memories.get(rule.name)?.size) continue;
      const memory = this.#memories.get(rule.name) ?? new Map<string, unknown>();
      this.#memories.set(rule.name, memory);
      rule.observe({ rule, step, ignored, memory, tallies, settings });
      if (memory.size > MOST_MEMORIES) forgetSome(memory);
    }
    const sightings = sightedBy(write, tallies).map((tally) => ({ id: this.#idOf(tally), ...tally }));
    while (tallies.length > MOST_TALLIES) this.#dropOne();
    if (step.outcome === 'deleted') this.#end(step.after ?? held, write, step.deletion);
    return { reported, ignored, sightings, ...step };
  }

  readonly #idOf = ({ rule, parties, path }: Tally): string =>
    this.renamed(findingId(this.#place.cluster, this.#place.object, rule, parties, path));

  #dropOne(): void {
    const ignored = this.#tallies.find((one) => this.ignoreList.covers({ ...one, ...this.#place }));
    const tally = ignored ?? leastOf(this.#tallies);
    this.#tallies.splice(this.#tallies.indexOf(tally), 1);
    if (ignored) return void this.ignoreList.count(this.#idOf(tally), [{ ...tally, ...this.#place }]);
    this.#dropped = withDropped(this.#dropped, tally);
    this.droppedIds.push(this.#idOf(tally));
  }

  #end(last: JsonObject | undefined, write: Write, deletion?: Deletion): void {
    const { by, time } = deletion ?? { by: NOBODY_KNOWN, time: write.time };
    noteEnd(this.#tallies, () => ({ time, by: asVictim(by), leftBehind: outsidePointersIn(last ?? {}) }));
    for (const { name, outlivesObject } of WRITE_RULES) if (!outlivesObject) this.#memories.delete(name);
  }

  /** No rule has anything to say so far, not even what the settings ignore. */
  get isSilent(): boolean {
    return this.#tallies.length + this.#dropped.length + this.ignoreList.ignored().length === 0;
  }

  /** The findings that the tallies had no room for. */
  get dropped(): DroppedFindings[] {
    return this.#dropped.map((some) => ({ ...this.#place, ...some }));
  }

  findings(): Finding[] {
    const all = conclude(this.#tallies, this.#place, this.state.version?.object, this.#idOf);
    const ignored = all.filter((finding) => this.ignoreList.covers(finding));
    for (const finding of ignored) this.ignoreList.count(finding.id, [finding]);
    const findings = all.filter((finding) => !ignored.includes(finding));
    const dropped = this.#dropped.reduce((sum, { count }) => sum + count, 0);
    // A store keeps no summary, so the finding that is read first says it.
    const [worst] = dropped > 0 ? findings.toSorted(worstFirst) : [];
    if (worst)
      worst.explanation += ` This object has too many findings to keep: ${formatNumber(dropped)} of the least had to go.`;
    return findings;
  }

  checkpoint(): Checkpoint {
    const memories: Checkpoint['memories'] = [...this.#memories].map(([rule, memory]) => [rule, [...memory]]);
    const tallies = this.#tallies.map((tally) => ({ ...tally }));
    return { state: this.state, memory: this.#memory, tallies, memories, dropped: this.#dropped, place: this.#place };
  }
}

/** A sighting moves its tally to the end. */
const sightedBy = ({ auditID, time }: Write, tallies: Tallies): Tallies =>
  tallies.slice(tallies.findLastIndex(({ run }) => run.auditIDs.at(-1) !== auditID || run.lastSeen < time) + 1);

/**
 * Those that have happened least go first, a tenth at a time, since ranking them is dear. The newer half stays, or
 * nothing could ever happen a second time.
 */
function forgetSome(memory: Map<string, unknown>): void {
  const older = [...memory].slice(0, -MOST_MEMORIES / 2).map(([key, value]) => ({ key, times: timesIn(value) }));
  older.sort((a, b) => a.times - b.times);
  for (const { key } of older.slice(0, memory.size - MOST_MEMORIES * 0.9)) memory.delete(key);
}

/** A rule remembers runs of writes, alone or inside something of its own. */
function timesIn(memory: unknown): number {
  if (typeof memory !== 'object' || memory === null) return 0;
  return (memory as Partial<Run>).count ?? Math.max(0, ...Object.values(memory).map(timesIn));
}
