import type { ObjectRef, Write } from '../audit/write.ts';
import type { RuleName } from '../config/rule-names.ts';
import type { Settings } from '../config/settings.ts';
import { type Book, noteEnd, noteVersion, settled } from '../findings/book.ts';
import type { Finding } from '../findings/finding.ts';
import { selects } from '../findings/selector.ts';
import { emptyState, type ObjectState, replay } from '../history/replay.ts';
import type { Step } from '../history/step.ts';
import { fieldFight } from '../rules/field-fight.ts';
import { type Outcome, recordLosses } from '../rules/losses.ts';
import { noopWriteLoop } from '../rules/noop-write-loop.ts';
import { rejectedWriteLoop } from '../rules/rejected-write-loop.ts';
import type { WriteRule } from '../rules/rule.ts';
import { unguardedListPatch } from '../rules/unguarded-list-patch.ts';
import { webhookDroppedField } from '../rules/webhook-dropped-field.ts';
import { conclude } from './conclude.ts';

const WRITE_RULES: WriteRule<unknown>[] = [
  fieldFight,
  rejectedWriteLoop,
  noopWriteLoop,
  unguardedListPatch,
  webhookDroppedField,
];

/** How many things one rule keeps count of in one history. The oldest is forgotten first. */
const MOST_MEMORIES = 1000;
const NO_LOSSES: Outcome = { recorded: [], ignored: new Set() };

/** All that the writes so far have left behind, as plain JSON. */
export interface Checkpoint {
  state: ObjectState;
  book: Book;
  memories: [RuleName, [string, unknown][]][];
}

/** Runs the rules over one history, a write at a time and in the server's order. Every host uses it. */
export class Auditor {
  readonly state: ObjectState;
  readonly #book: Book;
  readonly #memories = new Map<RuleName, Map<string, unknown>>();
  readonly #settings: Settings;

  constructor(settings: Settings, checkpoint?: Checkpoint) {
    const { state, book, memories }: Checkpoint = checkpoint
      ? copyOf(checkpoint)
      : { state: emptyState(), book: [], memories: [] };
    this.state = state;
    this.#book = book;
    for (const [rule, memory] of memories) this.#memories.set(rule, new Map(memory));
    this.#settings = settings;
  }

  step(write: Write): Step {
    const book = this.#book;
    const settings = this.#settings;
    const replaces = this.state.version !== undefined;
    const step = replay(this.state, write, settings);
    if (write.dryRun) return step;
    if (step.fresh && replaces) this.#end();
    if (step.outcome === 'changed' || (step.outcome === 'deleted' && step.after)) noteVersion(book, step.after ?? {});
    const { recorded, ignored } = step.overwrites.length > 0 ? recordLosses(step, book, settings) : NO_LOSSES;
    step.reported = recorded;
    for (const rule of WRITE_RULES) {
      if (!rule.concerns(step) && !this.#memories.get(rule.name)?.size) continue;
      const memory = this.#memories.get(rule.name) ?? new Map<string, unknown>();
      this.#memories.set(rule.name, memory);
      rule.observe({ step, ignored, memory, book, settings });
      if (memory.size > MOST_MEMORIES) this.#memories.set(rule.name, new Map([...memory].slice(-MOST_MEMORIES)));
    }
    if (step.outcome === 'deleted') this.#end();
    return step;
  }

  #end(): void {
    noteEnd(this.#book);
    this.#memories.clear();
  }

  findings(cluster: string, object: ObjectRef): Finding[] {
    if (this.#book.length === 0) return [];
    const { ignore } = this.#settings;
    const findings = conclude(this.#book, cluster, object, this.state.version?.object);
    return findings.filter((finding) => !ignore.some((selector) => selects(selector, finding)));
  }

  /** How many findings are being counted. At `MOST_TALLIES`, old ones make room for new. */
  get tallies(): number {
    return this.#book.length;
  }

  checkpoint(): Checkpoint {
    const memories: Checkpoint['memories'] = [...this.#memories].map(([rule, memory]) => [rule, [...memory]]);
    return copyOf({ state: this.state, book: settled(this.#book), memories });
  }
}

/** Versions are never changed, so the largest part need not be copied. */
function copyOf({ state: { version, ...state }, book, memories }: Checkpoint): Checkpoint {
  const copy: Checkpoint = JSON.parse(JSON.stringify({ state, book, memories }));
  if (version) copy.state.version = version;
  return copy;
}
