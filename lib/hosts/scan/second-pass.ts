import { type Histories, ObjectAudit, type ObjectReport } from '../../engine/audit-object.ts';
import { CoverageTally, lackOf } from '../../engine/coverage.ts';
import type { DroppedFindings } from '../../findings/bounds.ts';
import type { Ignored } from '../../findings/ignore.ts';
import { byHistory, isAudited } from '../../kubernetes/relevance.ts';
import type { Finding } from '../../model/finding.ts';
import type { Settings } from '../../model/settings.ts';
import { objectKey, type Write } from '../../model/write.ts';
import type { Classification } from '../../model/write-type.ts';
import { classify } from '../../patch/classify.ts';
import { numberHashes } from '../../redact/hashes.ts';
import type { Listing } from './catalog.ts';
import type { DamageSample } from './damage-sample.ts';
import { auditThenHash, deferring } from './deferred-hashing.ts';
import { type Redaction, redactorOf } from './first-pass.ts';
import { IndexReader, isLong } from './index-reader.ts';
import { type Search, see } from './search.ts';
import { hasSecondWriter } from './second-writer.ts';
import type { IndexHandle } from './write-index.ts';

/** The second pass of a scan, as each thread is given it. */
export interface Job {
  index: IndexHandle;
  settings: Settings;
  redaction: Redaction;
  searches: Search[];
  /** Under a random key, hashes would differ on every run. */
  numbersHashes: boolean;
}

export interface SecondPassResult extends ObjectReport {
  damage: Pick<DamageSample, 'count' | 'first'>;
  falseEvents: number;
  sawBodies: boolean;
  sawSecondWriter: boolean;
  searches: Search[];
}

/** A refusal, a dry run or a bare delete lacks no body, but gives the rules no version of an object either. */
const isCheckable = (write: Write): boolean =>
  isAudited(write) &&
  (lackOf(write) === 'recorded' || (write.response !== undefined && !write.dryRun && !lackOf(write)));

type OnStep = (write: Write, classification: Classification) => void;

/** One thread's part in a scan's second pass: it takes objects from the index and audits them until none is left. */
export class SecondPass {
  readonly #job: Job;
  readonly #onStep: OnStep | undefined;
  readonly #reader: IndexReader;
  readonly #redactor: ReturnType<typeof redactorOf>;
  readonly #findings: Finding[] = [];
  readonly #dropped: DroppedFindings[] = [];
  readonly #ignored: Ignored = [];
  readonly #coverage = new CoverageTally();
  #sawBodies = false;
  #sawSecondWriter = false;

  constructor(job: Job, onStep?: OnStep) {
    this.#job = job;
    this.#onStep = onStep;
    this.#redactor = redactorOf(job.redaction);
    this.#reader = new IndexReader(job.index, deferring(this.#redactor));
  }

  /** False when nothing was left. Each stage takes several groups in a row, so that its code stays in the CPU's caches. */
  auditNext(): boolean {
    const groups = this.#reader.take();
    // A long history is not held for a second audit, and a classified write is printed whatever is found.
    const isDeferred = (group: Listing[]): boolean => !isLong(group) && !this.#onStep;
    for (const parts of groups.filter(isDeferred).map((group) => this.#noted(this.#reader.parts(group))))
      for (const writes of byHistory([...parts].flat()).values())
        this.#add(auditThenHash(writes, this.#redactor, this.#job.settings));
    for (const group of groups) if (!isDeferred(group)) this.#audit(this.#partsOf(group));
    return groups.length > 0;
  }

  /** `auditNext` for a host that keeps the histories, and so audits them itself. */
  async handOverNext(audit: (histories: Histories) => Promise<ObjectReport[]>): Promise<boolean> {
    const groups = this.#reader.take();
    const short = groups.filter((group) => !isLong(group)).flatMap((group) => [...this.#partsOf(group)].flat());
    const long = groups.filter(isLong).map((group) => ({ parts: this.#partsOf(group), isLong: true }));
    for (const histories of [{ parts: [short], isLong: false }, ...long]) {
      for (const report of await audit(histories)) this.#add(report);
    }
    return groups.length > 0;
  }

  #partsOf(group: Listing[]): Iterable<Write[]> {
    return this.#noted(this.#hashed(this.#reader.parts(group)));
  }

  *#hashed(parts: Iterable<Write[]>): Generator<Write[]> {
    for (const part of parts) yield part.map(this.#redactor.write);
  }

  /** Matches each write against `--object` and `--namespace`. Counts those that no rule looks at, without repeats. */
  *#noted(parts: Iterable<Write[]>): Generator<Write[]> {
    const counted = new Set<string>();
    const firstWriters = new Map<string, string>();
    for (const part of parts) {
      for (const search of this.#job.searches) for (const write of part) see(search, write);
      this.#sawBodies ||= part.some(isCheckable);
      this.#sawSecondWriter ||= hasSecondWriter(part, firstWriters);
      yield part.filter((write) => isAudited(write) || this.#countOnce(write, counted));
    }
  }

  #audit(parts: Iterable<Write[]>): void {
    const audits = new Map<string, ObjectAudit>();
    for (const part of parts) {
      for (const [key, writes] of byHistory(part)) {
        const audit = audits.get(key) ?? new ObjectAudit(this.#job.settings, this.#onStep);
        audits.set(key, audit);
        audit.add(writes);
      }
    }
    for (const audit of audits.values()) this.#add(audit.finish());
  }

  #add({ findings, dropped, coverage, ignored = [] }: ObjectReport): void {
    for (const finding of findings) this.#findings.push(this.#job.numbersHashes ? numberHashes(finding) : finding);
    this.#dropped.push(...dropped);
    for (const entries of ignored) this.#ignored.push(entries);
    this.#coverage.add(coverage);
  }

  result(): SecondPassResult {
    const { damage, falseEvents } = this.#reader;
    return {
      findings: this.#findings,
      dropped: this.#dropped,
      ignored: this.#ignored,
      coverage: this.#coverage.total(),
      damage,
      falseEvents,
      sawBodies: this.#sawBodies,
      sawSecondWriter: this.#sawSecondWriter,
      searches: this.#job.searches,
    };
  }

  /** False for a repeat. */
  #countOnce(write: Write, counted: Set<string>): boolean {
    const identity = `${objectKey(write.cluster, write.object)}\n${write.time}\n${write.auditID}`;
    if (counted.has(identity)) return false;
    counted.add(identity);
    this.#coverage.addUnaudited(write);
    this.#onStep?.(write, classify(write));
    return true;
  }
}
