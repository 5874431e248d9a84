import type { DroppedFindings } from '../findings/bounds.ts';
import type { Ignored } from '../findings/ignore.ts';
import { Namesakes } from '../history/namesakes.ts';
import type { Finding } from '../model/finding.ts';
import { namesakeId } from '../model/identity.ts';
import type { Settings } from '../model/settings.ts';
import type { Write } from '../model/write.ts';
import type { Classification } from '../model/write-type.ts';
import { Auditor } from './auditor.ts';
import { type Coverage, CoverageTally, isCounted, reportOf } from './coverage.ts';
import { Window } from './window.ts';

export interface ObjectReport {
  findings: Finding[];
  /** The least findings of an object that has too many. */
  dropped: DroppedFindings[];
  coverage: Coverage;
  /** What the settings left out. */
  ignored?: Ignored;
}

type OnStep = (write: Write, classification: Classification) => void;

/** Without a pause to cut at, this many writes before a chunk stay open with it. */
const OVERLAP = 8;

/** The first object of a name has the usual finding ids, and each further one has its own. */
export const auditorOf = (namesake: number, settings: Settings): Auditor =>
  new Auditor(settings, undefined, (id) => (namesake === 0 ? id : namesakeId(id, namesake)));

/** Audits the writes to one name as they come in chunks, in rough time order, holding about two chunks at a time. */
export class ObjectAudit {
  readonly #namesakes = new Namesakes();
  /** One for each object of that name that lives beside another, numbered from 0. */
  readonly #windows = new Map<number, Window>();
  readonly #tally = new CoverageTally();

  constructor(
    private readonly settings: Settings,
    private readonly onStep?: OnStep,
  ) {}

  add(chunk: readonly Write[]): void {
    this.#addTo(0, this.addNamesakes(chunk));
  }

  /** Takes only the writes to further objects of the name, and returns those to the first. */
  addNamesakes(chunk: readonly Write[]): Write[] {
    const histories = this.#namesakes.split(chunk);
    for (const [namesake, byTime] of histories) if (namesake > 0) this.#addTo(namesake, byTime);
    return histories.get(0) ?? [];
  }

  #addTo(namesake: number, byTime: Write[]): void {
    const window = this.#windows.get(namesake) ?? new Window(auditorOf(namesake, this.settings));
    this.#windows.set(namesake, window);
    const timely = byTime.filter(({ time }) => time > window.cutoff.closedUntil);
    this.#tally.add({ counts: [], gaps: 0, tooLate: byTime.length - timely.length });
    const [first] = timely;
    if (!first) return;
    const earlier = window.add(timely).open.findIndex(({ time }) => time >= first.time);
    this.#close(window, window.countAtPause(earlier - OVERLAP, earlier));
  }

  /** `finish`, unless a rule has something to say. Then it stops there and returns nothing, and the audit is spent. */
  finishIfSilent(): ObjectReport | undefined {
    const windows = [...this.#windows.values()];
    for (const window of windows) this.#close(window, undefined, () => !window.auditor.isSilent);
    return windows.every(({ auditor }) => auditor.isSilent) ? this.finish() : undefined;
  }

  finish(): ObjectReport {
    for (const window of this.#windows.values()) this.#close(window);
    const auditors = [...this.#windows.values()].map(({ auditor }) => auditor);
    const findings = auditors.flatMap((auditor) => auditor.findings());
    const dropped = auditors.flatMap((auditor) => auditor.dropped);
    const ignored = auditors.flatMap(({ ignoreList }) => ignoreList.ignored());
    return { findings, dropped, coverage: this.#tally.total(), ...(ignored.length > 0 && { ignored }) };
  }

  #close(window: Window, count?: number, shouldStop?: () => boolean): void {
    for (const step of window.close(count).steps) {
      if (shouldStop?.()) return;
      this.#tally.addWrite(step.write, reportOf(step));
      if (isCounted(step.write)) this.onStep?.(step.write, step.classification);
    }
  }
}

/** Audits the writes to one object. Their order and any repeats make no difference. */
export function auditObject(writes: readonly Write[], settings: Settings, onStep?: OnStep): ObjectReport {
  const audit = new ObjectAudit(settings, onStep);
  audit.add(writes);
  return audit.finish();
}

/** All the writes to some objects. Only if they are long is there more than one part, and those are in time order. */
export interface Histories {
  parts: Iterable<Write[]>;
  isLong: boolean;
}
