// Plays the other controller of one object: it plants, plants again, lets go on deletion, and clears up.

import { compareResourceVersions, isLastVersion, isTerminating, resourceVersionIn } from '../../history/version.ts';
import { managedFieldsOf } from '../../input/managed-fields.ts';
import { valueAt } from '../../json/path.ts';
import { dig, itemsOf, type Json, type JsonObject } from '../../json/value.ts';
import { formatObject, type Write } from '../../model/write.ts';
import { ManagedFields } from '../../patch/managed-fields.ts';
import type { Thing } from '../../report/probed.ts';
import type { ServedKind } from '../watcher/discovery.ts';
import { planting, removal, resignation } from './patches.ts';
import { CONDITIONS, fits, foundIn, holds, mayHaveConditions, type Plant, sectionOf } from './plants.ts';
import { type Failure, failureOf, type Patch, type ProbeApi } from './probe-api.ts';
import type { Trial } from './trial.ts';

const MOST_PLANTINGS = 3;
/** A finalizer that went at once could not be seen to be stripped by a controller that is still cleaning up. */
const HOLD_MS = 2000;
const RETRY_MS = 1000;

export interface Surroundings {
  api: ProbeApi;
  templates: boolean;
  /** From now on everything is taken back. */
  isLeaving(): boolean;
  onForbidden(message: string): void;
  warn(message: string): void;
}

type Task = () => Promise<void>;

/** It sends one patch at a time, and the next only once the watch has shown what became of the last. */
export class Neighbour {
  #kind: ServedKind;
  #latest: Write;
  /** The version that the last patch was made for, and the resourceVersion that it left. */
  #spent?: { base: Write; left?: string };
  /** Whether the latest version holds anything of the probe's, once that has been asked. */
  #isMarked?: boolean;
  #isBusy = false;
  #isGone = false;
  #isPaused = false;
  #hold?: 'running' | 'over';
  #keysConditions?: boolean;
  /** After a refusal, so that what admission will not have keeps nothing else out. */
  #plantsSingly = false;
  #hasWarned = false;
  readonly #plantings = new Map<Thing, number>();

  /** Without a trial nothing is planted, and only what is found is taken away. */
  constructor(
    first: Write,
    kind: ServedKind,
    private readonly plants: Plant[],
    readonly trial: Trial | undefined,
    private readonly surroundings: Surroundings,
  ) {
    this.#latest = first;
    this.#kind = kind;
  }

  get object(): Write['object'] {
    return this.#latest.object;
  }

  /** Nothing of the probe's is in the object, or on its way there. */
  get isClean(): boolean {
    if (this.#isBusy) return false;
    if (this.#isGone) return true;
    this.#isMarked ??= foundIn(this.#latest, this.plants).length + resignation(this.#latest.managedFields).length > 0;
    return !this.#isBehind && !this.#isMarked;
  }

  see(version: Write, kind: ServedKind): void {
    this.trial?.versions.push(version);
    this.#latest = version;
    this.#isMarked = undefined;
    this.#kind = kind;
    this.#isGone = version.verb === 'delete';
    this.act();
  }

  /** For an object whose kind is no longer served. */
  abandon(): void {
    this.#isGone = true;
  }

  async act(): Promise<void> {
    if (this.#isBusy) return;
    this.#isBusy = true;
    for (let task = this.#next(); task; task = this.#next()) await task();
    this.#isBusy = false;
  }

  get #isBehind(): boolean {
    const { base, left = '' } = this.#spent ?? {};
    return base === this.#latest || compareResourceVersions(resourceVersionIn(this.#latest.response) ?? '', left) < 0;
  }

  #next(): Task | undefined {
    if (this.#isGone || this.#isBehind || this.#isPaused) return undefined;
    if (this.surroundings.isLeaving()) return this.#clearing();
    if (isTerminating(this.#latest.response)) return this.#release();
    return this.trial && this.#planting(this.trial);
  }

  #planting(trial: Trial): Task | undefined {
    const base = this.#latest;
    const lacking = this.plants.filter(
      (plant) =>
        !holds(base.response, plant) &&
        (this.#plantings.get(plant.thing) ?? 0) < MOST_PLANTINGS &&
        (this.surroundings.templates || sectionOf(plant) !== 'spec'),
    );
    const batch = firstSection(lacking.filter((plant) => fits(plant, base, this.#keysConditions ?? false)));
    if (batch.length > 0) return () => this.#plant(this.#plantsSingly ? batch.slice(0, 1) : batch, trial);
    const condition = lacking.find(({ thing }) => thing === 'condition');
    const isOpen = this.#keysConditions === undefined && this.#kind.hasStatus && mayHaveConditions(base);
    return condition && isOpen && !valueAt(base.response, CONDITIONS) ? () => this.#learnSchema(condition) : undefined;
  }

  async #plant(batch: Plant[], trial: Trial): Promise<void> {
    const failure = await this.#send(this.#patchOf(batch, planting), (object) =>
      batch.some((plant) => holds(object, plant)),
    );
    if (failure?.is === 'outdated') return;
    const isFinal = failure?.is === 'refused' || failure?.is === 'forbidden';
    if (failure?.is === 'refused' && batch.length > 1) {
      this.#plantsSingly = true;
      return;
    }
    for (const { thing } of batch) {
      this.#plantings.set(thing, isFinal ? MOST_PLANTINGS : (this.#plantings.get(thing) ?? 0) + 1);
      if (!failure || failure.is === 'unanswered') trial.planted.add(thing);
      if (failure) trial.refusals.set(thing, failure.message);
    }
    if (failure && !isFinal) this.#pause();
  }

  /** A dry run shows whether the schema keeps a condition, and its managedFields whether as an entry of its own. */
  async #learnSchema(condition: Plant): Promise<void> {
    const tried = await this.surroundings.api
      .patch({ ...this.#patchOf([condition], planting), dryRun: true })
      .catch(() => undefined);
    const managed = new ManagedFields(tried && managedFieldsOf(tried));
    this.#keysConditions = Array.isArray(managed.keysOf(CONDITIONS));
  }

  /** At once if the deletion waits for nothing else. */
  #release(): Task | undefined {
    const { response } = this.#latest;
    const own = this.plants.filter((plant) => plant.thing === 'finalizer' && holds(response, plant));
    if (own.length === 0) return undefined;
    if (!this.#hold) {
      this.#hold = 'running';
      this.#later(HOLD_MS, () => {
        this.#hold = 'over';
      });
    }
    const isLast = itemsOf(dig(response, 'metadata', 'finalizers')).length === 1;
    return isLast || this.#hold === 'over' ? () => this.#takeBack(own) : undefined;
  }

  #clearing(): Task | undefined {
    const base = this.#latest;
    const batch = firstSection(foundIn(base, this.plants));
    if (batch.length > 0) return () => this.#takeBack(batch);
    const operations = resignation(base.managedFields);
    return operations.length > 0 ? () => this.#takeBack([], { kind: this.#kind, base, operations }) : undefined;
  }

  async #takeBack(batch: Plant[], patch = this.#patchOf(batch, removal)): Promise<void> {
    const failure = await this.#send(patch, (object) => batch.every((plant) => !holds(object, plant)));
    if (failure?.is === 'unanswered') for (const { thing } of batch) this.trial?.inDoubt.add(thing);
    if (!failure || failure.is === 'outdated') return;
    if (!this.#hasWarned)
      this.surroundings.warn(`cannot let go of ${formatObject(this.object)}, and will try again: ${failure.message}`);
    this.#hasWarned = true;
    this.#pause();
  }

  #patchOf(batch: Plant[], operationsOf: (object: JsonObject, plant: Plant) => Json[]): Patch {
    const base = this.#latest;
    const isStatus = this.#kind.hasStatus && batch.some((plant) => sectionOf(plant) === 'status');
    const operations = batch.flatMap((plant) => operationsOf(base.response ?? {}, plant));
    return { kind: this.#kind, base, operations, ...(isStatus && { subresource: 'status' }) };
  }

  async #send(
    patch: Patch,
    tookEffect: (object: JsonObject) => boolean,
  ): Promise<{ is: Failure; message: string } | undefined> {
    const { base, subresource } = patch;
    try {
      const object = await this.surroundings.api.patch(patch);
      // Such a write may have changed nothing, and then answers with a version that is another's.
      if (!tookEffect(object)) return { is: 'refused', message: 'the schema or a webhook undid the change' };
      const left = resourceVersionIn(object) ?? '';
      this.#spent = { base, left };
      // So does the write that ends the object.
      this.trial?.own.set(isLastVersion({ ...base, verb: 'patch' }, object) ? 'end' : left, subresource);
      return undefined;
    } catch (error) {
      const failure = { is: failureOf(error), message: (error as Error).message };
      if (failure.is === 'outdated') this.#awaitNewer(base);
      if (failure.is === 'forbidden') this.surroundings.onForbidden(failure.message);
      return failure;
    }
  }

  /** The server gives a malformed patch the same answer as an outdated one, so no newer version need ever come. */
  #awaitNewer(base: Write): void {
    const spent = { base };
    this.#spent = spent;
    this.#later(RETRY_MS, () => {
      if (this.#spent === spent) this.#spent = undefined;
    });
  }

  #pause(): void {
    this.#isPaused = true;
    this.#later(RETRY_MS, () => {
      this.#isPaused = false;
    });
  }

  #later(milliseconds: number, change: () => void): void {
    setTimeout(() => {
      change();
      this.act();
    }, milliseconds).unref();
  }
}

/** One patch reaches one subresource, and a refused pod template must not keep a finalizer out. */
const firstSection = (plants: Plant[]): Plant[] =>
  plants.filter((plant) => sectionOf(plant) === sectionOf(plants[0] as Plant));
