// Takes away whatever a finding does not need. The engine decides that: a cut stands if the finding reads the same.

import { auditObject } from '../engine/audit-object.ts';
import { isCrd } from '../history/diff.ts';
import { distinct, inServerOrder } from '../history/order.ts';
import { resourceVersionIn } from '../history/version.ts';
import { canonical, isObject } from '../json/value.ts';
import { isIndispensable } from '../kubernetes/least-object.ts';
import type { Finding } from '../model/finding.ts';
import type { Settings } from '../model/settings.ts';
import { succeeded, type Write } from '../model/write.ts';
import { rewriteWrite, type Trail } from './rewrite-write.ts';

/** How far the search may go. Past it, what is left stays. */
export interface Effort {
  /** How many writes may be audited in all trials. */
  writes: number;
  /** A write counts once for so many characters of its JSON. */
  charsPerWrite: number;
}

const FULL_EFFORT: Effort = { writes: 200_000, charsPerWrite: Infinity };

/** As JSON. They are measured one by one, since together they may be longer than a string can be. */
export const sizeOf = (writes: Write[]): number => writes.reduce((sum, write) => sum + JSON.stringify(write).length, 0);

/** Nothing, if the writes do not give the finding. */
export function trim(all: Write[], finding: Finding, settings: Settings, effort = FULL_EFFORT): Write[] | undefined {
  const byTime = distinct(all.filter((write) => !(write.dryRun && succeeded(write))));
  // Joining watched versions to their writes is left to the engine.
  const ordered = byTime.some(({ watched }) => watched) ? byTime : inServerOrder(byTime);
  const writes = ordered.map((write) => (write.verb === 'delete' ? { ...write, request: undefined } : write));
  const first = Math.max(
    0,
    writes.findIndex(({ auditID }) => finding.auditIDs.includes(auditID)),
  );
  const start = shortestStart(writes, first, (some) => {
    const found = auditObject(some, settings).findings.find(({ id }) => id === finding.id);
    return found?.severity === finding.severity && Boolean(found.harm) === Boolean(finding.harm);
  });
  return start && new Trimmer(start, finding, settings, effort).trim();
}

/** The first `least` writes are known to be too few, and a few more are most often enough. */
function shortestStart(writes: Write[], least: number, isEnough: (writes: Write[]) => boolean): Write[] | undefined {
  if (!isEnough(writes)) return undefined;
  let [tooFew, enough] = [least, writes.length];
  while (enough - tooFew > 1) {
    const tried = Math.min(2 * tooFew - least + 1, (tooFew + enough) >> 1);
    if (isEnough(writes.slice(0, tried))) enough = tried;
    else tooFew = tried;
  }
  return writes.slice(0, enough);
}

class Trimmer {
  #writes: Write[];
  #work = 0;
  /** The work of one trial. */
  #weight: number;
  readonly #effort: Effort;
  readonly #finding: Finding;
  readonly #settings: Settings;
  readonly #wanted: { reading: string; gaps: number };

  constructor(writes: Write[], finding: Finding, settings: Settings, effort: Effort) {
    this.#effort = effort;
    this.#writes = writes;
    this.#weight = this.#weigh();
    this.#finding = finding;
    this.#settings = settings;
    this.#wanted = this.#audit(writes);
  }

  /** Outer fields go first, and with them the writes that touched nothing else. */
  trim(): Write[] {
    const isReadByRule = readByRules(this.#writes);
    for (let depth = 1, fields = this.#fieldsAt(1); fields.length > 0; fields = this.#fieldsAt(++depth)) {
      const { object } = this.#writes[0] as Write;
      const dispensable = fields.filter((trail) => !isIndispensable(object, trail) && !isReadByRule(trail));
      const before = this.#writes;
      dropMost(dispensable, (some) => this.#accept(() => withoutFields(this.#writes, some)));
      if (depth === 1 || this.#writes !== before) this.#dropWrites();
    }
    // Who owns what decides the outcome of an apply.
    const hasApply = this.#writes.some(({ managedFields }) =>
      managedFields?.some(({ operation }) => operation === 'Apply'),
    );
    const isRefused = this.#writes.some(({ code }) => code === 409);
    if (
      !hasApply &&
      !isRefused &&
      this.#accept(() => this.#writes.map((write) => ({ ...write, managedFields: undefined })))
    )
      this.#dropWrites();
    return this.#writes;
  }

  #fieldsAt(depth: number): Trail[] {
    const trails = new Map<string, Trail>();
    const key = (trail: Trail): string | undefined => {
      if (trail.length === depth) trails.set(trail.join('\n'), trail);
      return trail.at(-1);
    };
    for (const write of this.#writes) rewriteWrite(write, { key });
    return [...trails.values()];
  }

  #dropWrites(): void {
    const all = this.#writes;
    const versions = versionsAround(all);
    let dropped = new Set<number>();
    const drop = (some: number[]): boolean => {
      const tried = new Set([...dropped, ...some]);
      const isAccepted = this.#accept(() => withoutWrites(all, versions, tried));
      if (isAccepted) dropped = tried;
      return isAccepted;
    };
    // Nearly all of a long history has come to change nothing, and goes in one trial.
    const isIdle = (i: number): boolean =>
      versions[i]?.before === versions[i]?.after && !this.#finding.auditIDs.includes(all[i]?.auditID ?? '');
    dropMost([...all.keys()].filter(isIdle), drop);
    dropMost(
      [...all.keys()].filter((i) => !dropped.has(i)),
      drop,
    );
  }

  #accept(cut: () => Write[] | undefined): boolean {
    if (this.#work > this.#effort.writes) return false;
    this.#work += this.#weight;
    const writes = cut();
    if (!writes) return false;
    const { reading, gaps } = this.#audit(writes);
    if (reading !== this.#wanted.reading || gaps > this.#wanted.gaps) return false;
    this.#writes = writes;
    this.#weight = this.#weigh();
    return true;
  }

  #weigh(): number {
    return Math.max(this.#writes.length, sizeOf(this.#writes) / this.#effort.charsPerWrite);
  }

  #audit(writes: Write[]): { reading: string; gaps: number } {
    const { findings, coverage } = auditObject(writes, this.#settings);
    const {
      severity,
      explanation,
      patchType,
      victims,
      changes = [],
      fix,
    } = findings.find(({ id }) => id === this.#finding.id) ?? {};
    const reading = [severity, explanation, patchType, victims, changes.map(({ path }) => path), fix?.instead?.type];
    return { reading: JSON.stringify(reading), gaps: coverage.gaps };
  }
}

/** A CRD is refused if one of its validation rules names a property that its schema lacks. */
function readByRules(writes: Write[]): (trail: Trail) => boolean {
  const schemas = writes.filter(({ object }) => isCrd(object)).map(({ response }) => JSON.stringify(response ?? {}));
  const rules = schemas.flatMap((schema) => schema.match(/"rule":"(?:[^"\\]|\\.)*"/g) ?? []);
  const names = new Set(rules.flatMap((rule) => rule.match(/(?<=\.)\w+/g) ?? []));
  return (trail) =>
    names.size > 0 &&
    (trail.at(-1) === 'properties' || (trail.at(-2) === 'properties' && names.has(trail.at(-1) ?? '')));
}

/** Tries all at once, and then each half. */
function dropMost<Item>(items: Item[], drop: (some: Item[]) => boolean): void {
  if (items.length === 0 || drop(items) || items.length === 1) return;
  dropMost(items.slice(0, items.length >> 1), drop);
  dropMost(items.slice(items.length >> 1), drop);
}

function withoutFields(writes: Write[], trails: Trail[]): Write[] {
  const dropped = new Set(trails.map((trail) => trail.join('\n')));
  const key = (trail: Trail): string | undefined => (dropped.has(trail.join('\n')) ? undefined : trail.at(-1));
  return writes.map((write) => rewriteWrite(write, { key }));
}

/** What the object held before and after each write, as text. */
function versionsAround(writes: Write[]): { before: string; after: string }[] {
  let held = '';
  return writes.map((write) => {
    const { response, managedFields = [], verb } = write;
    const before = held;
    const metadata = isObject(response?.metadata) && { ...response.metadata, resourceVersion: null };
    if (metadata)
      held = canonical([{ ...response, metadata }, managedFields.map((entry) => ({ ...entry, time: null }))]);
    else if (verb === 'delete' && succeeded(write)) held = '';
    return { before, after: held };
  });
}

/** Nothing, unless each write that stays finds the object as it did. Its lock then names the version that stayed. */
function withoutWrites(
  writes: Write[],
  versions: ReturnType<typeof versionsAround>,
  dropped: Set<number>,
): Write[] | undefined {
  const kept: Write[] = [];
  const renumbered = new Map<unknown, string>();
  let [held, heldVersion] = ['', ''];
  for (const [i, write] of writes.entries()) {
    const { before, after } = versions[i] as (typeof versions)[number];
    const version = resourceVersionIn(write.response);
    if (dropped.has(i)) {
      if (version && heldVersion) renumbered.set(version, heldVersion);
      continue;
    }
    if (before !== held && write.code !== 201) return undefined;
    kept.push(renumbered.size > 0 ? renumber(write, renumbered) : write);
    [held, heldVersion] = [after, version ? (renumbered.get(version) ?? version) : heldVersion];
  }
  return kept;
}

function renumber(write: Write, versions: Map<unknown, string>): Write {
  const { precondition, watched } = write;
  return {
    ...rewriteWrite(write, {
      value: (value, trail) => (trail.at(-1) === 'resourceVersion' && versions.get(value)) || value,
    }),
    precondition: versions.get(precondition) ?? precondition,
    watched: watched && { follows: versions.get(watched.follows) ?? watched.follows },
  };
}
