// Adds a recorded log to a store, and reports on it from the same audit.

import { type Advance, advance } from '../engine/advance.ts';
import { type Histories, ObjectAudit, type ObjectReport } from '../engine/audit-object.ts';
import { countOf, isCounted, type WriteCount } from '../engine/coverage.ts';
import { type StoredHistory, windowOf } from '../engine/stored-history.ts';
import { writeKey } from '../history/order.ts';
import { byHistory } from '../kubernetes/relevance.ts';
import type { Finding } from '../model/finding.ts';
import type { Settings } from '../model/settings.ts';
import type { Write } from '../model/write.ts';
import { StoreUnavailable } from '../store/store.ts';
import { blankActivity, intake } from './intake.ts';
import { recalled } from './lifecycle.ts';
import { auditWrites, MAX_ROUNDS, type Pipeline } from './pipeline.ts';
import { DAY, isoTime } from './service.ts';
import { underStandingActs } from './triage/standing.ts';

/** What the log has shown of one object so far. */
class LoggedObject {
  readonly first: Write;
  /** The log reaches back to before what the stored history can still take, so it is audited beside that history. */
  readonly isApart: boolean;
  readonly closedUntil: string;
  latest: Advance | undefined;
  readonly #stored: StoredHistory['findings'];
  /** The log's own writes, as last evaluated. One that is never evaluated came too late. */
  readonly #writes = new Map<string, { count?: WriteCount; afterGap: boolean } | undefined>();
  #end = '';
  /** A stored history keeps no count of what it leaves out, so for that the log is also audited by itself. */
  readonly #alone: ObjectAudit | undefined;

  constructor(writes: Write[], stored: StoredHistory | undefined, isLong: boolean, settings: Settings) {
    this.#alone = settings.ignore.length > 0 ? new ObjectAudit(settings) : undefined;
    this.first = writes.reduce((first, other) => (other.time < first.time ? other : first));
    this.closedUntil = stored?.closedUntil ?? '';
    this.#stored = stored?.findings ?? {};
    // One part of a long log would close the window on the next, if newer writes are in it.
    const opensAt = (stored && isLong && windowOf(stored).at(-1)?.time) || this.closedUntil;
    this.isApart = this.first.time <= opensAt;
  }

  expect(writes: Write[]): void {
    this.#alone?.add(writes);
    for (const write of writes) {
      if (!this.#writes.has(writeKey(write))) this.#writes.set(writeKey(write), undefined);
      if (write.time > this.#end) this.#end = write.time;
    }
  }

  note(result: Advance): void {
    this.latest = result;
    for (const { write, is } of result.evaluated) {
      if (!this.#writes.has(writeKey(write))) continue;
      const count = is && isCounted(write) ? countOf(write, is[0], is[1]) : undefined;
      this.#writes.set(writeKey(write), { count, afterGap: Boolean(is?.[2]) });
    }
  }

  /** Of all that the history knows, what happened in the log's time, or came to light through it. */
  report(): ObjectReport {
    const { findings = [], dropped = [] } = this.latest ?? {};
    const isDuring = ({ firstSeen, lastSeen }: Pick<Finding, 'firstSeen' | 'lastSeen'>): boolean =>
      lastSeen >= this.first.time && firstSeen <= this.#end;
    const writes = [...this.#writes.values()];
    return {
      findings: findings.filter((finding) => isDuring(finding) || !this.#stored[finding.id]),
      dropped: dropped.filter(isDuring),
      ignored: this.#alone?.finish().ignored,
      coverage: {
        counts: writes.flatMap((write) => write?.count ?? []),
        gaps: writes.filter((write) => write?.afterGap).length,
        tooLate: writes.filter((write) => !write).length,
      },
    };
  }
}

/** Every finding that it returns is in the store. Nothing alerts, and newer histories and triage stay. */
export async function recordLog(service: Pipeline, { parts, isLong }: Histories): Promise<ObjectReport[]> {
  const { store, config, clock } = service;
  const objects = new Map<string, LoggedObject>();
  // A store has one history for each name. Of another cluster's object of that name it keeps only the findings.
  const namesakes = new Map<string, ObjectAudit>();
  const pipeline: Pipeline = {
    ...service,
    silent: true,
    onAdvanced(key, result) {
      if (!objects.get(key)?.isApart) objects.get(key)?.note(result);
    },
  };
  for (const part of parts) {
    const { writes, activity } = intake({ writes: part, events: 0, damaged: [], clusters: [] }, '', config, clock());
    const byObject = byHistory(writes);
    const stored = await store.readHistories([...byObject.keys()].filter((key) => !objects.has(key)));
    const timely: Write[][] = [];
    for (const [key, named] of byObject) {
      const others = namesakes.get(key) ?? new ObjectAudit(config);
      namesakes.set(key, others);
      const own = others.addNamesakes(named);
      if (own.length === 0) continue;
      const object = objects.get(key) ?? new LoggedObject(own, stored.get(key)?.history, isLong, config);
      objects.set(key, object);
      object.expect(own);
      timely.push(own.filter(({ time }) => time > object.closedUntil));
      if (!object.isApart) continue;
      const result = advance(object.latest?.history, own, config, { bookmark: object.latest?.bookmark });
      object.note(result);
      await keepEvidence(pipeline, key, object, result);
    }
    const { failed } = await auditWrites(pipeline, timely.flat(), activity);
    if (failed[0]) throw failed[0].error;
  }
  const reports = [...objects.values()].map((object) => object.report());
  for (const others of namesakes.values()) reports.push(others.finish());
  await keepFindings(
    pipeline,
    reports.flatMap(({ findings }) => findings),
  );
  return reports;
}

/** Adds the timeline of old writes, if they hold a finding that is news to the store. */
async function keepEvidence(
  { store, config, clock }: Pipeline,
  key: string,
  { first: { cluster, object }, closedUntil }: LoggedObject,
  { findings, timeline }: Advance,
): Promise<void> {
  if ((await store.readFindings(findings.map(({ id }) => id))).size === findings.length) return;
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const record = (await store.readHistories([key])).get(key);
    if (!record) return;
    const update = {
      ...record,
      revision: record.revision + 1,
      key,
      cluster,
      object,
      findings: [],
      timeline: timeline.filter(({ time }) => time <= closedUntil),
      retracted: [],
      timelineExpiresAt: isoTime(clock() + config.retention.historyDays * DAY),
      activity: blankActivity(cluster, config, clock()),
    };
    if ((await store.commit([update], [])).length === 0) return;
  }
  throw new StoreUnavailable('another writer keeps changing a history');
}

/** Stores those that no stored history has reported, and those that retention has since dropped. */
async function keepFindings({ store, config, clock }: Pipeline, findings: Finding[]): Promise<void> {
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const records = await store.readFindings(findings.map(({ id }) => id));
    const moment = { config, now: clock(), silent: true };
    const changed = findings.flatMap((finding) => recalled(records.get(finding.id), finding, moment) ?? []);
    const decided = await underStandingActs({ store }, changed, moment);
    if (decided.length === 0 || (await store.writeFindings(decided)).length === 0) return;
  }
  throw new StoreUnavailable('another writer keeps changing the findings');
}
