import type { Batch, ReadOptions } from '../audit/read.ts';
import { createRedactor, type RedactorOptions } from '../audit/redact.ts';
import { DamageSample } from './damage-sample.ts';
import { chunksOf } from './files.ts';
import { type Ending, type Input, readInput } from './inputs.ts';
import { type InFile, Shelf, type ShelfContents } from './shelf.ts';
import type { Spool } from './spool.ts';
import type { Stretch } from './stretch.ts';

/** How to read, in a form that can be sent to a thread. */
export interface PassOptions {
  cluster: string;
  forceCluster: boolean;
  redaction: RedactorOptions;
}

export interface StretchTask {
  path: string;
  descriptor: number;
  stretch: Stretch;
  options: PassOptions;
}

/** Its lines are counted from its own start. */
export interface ShelvedStretch extends Ending {
  shelf: ShelfContents;
  events: number;
  clusters: Set<string>;
  damage: Pick<DamageSample, 'count' | 'first'>;
  bytes: number;
}

/** Reads inputs onto a shelf, and counts what they hold. */
export class FirstPass {
  readonly shelf: Shelf;
  readonly clusters = new Set<string>();
  readonly damage = new DamageSample();
  events = 0;
  /** As they lie in the inputs. */
  bytes = 0;
  readonly #options: ReadOptions;

  constructor({ cluster, forceCluster, redaction }: PassOptions, spool: Spool) {
    this.shelf = new Shelf(spool);
    this.#options = { cluster, forceCluster, redactor: createRedactor(redaction) };
  }

  async read(input: Input, file?: InFile, afterBatch?: () => void): Promise<Ending> {
    let ending: Ending = { lineBreaks: 0 };
    const batches = readInput(input, this.#options, {
      claim: this.shelf.claimIn(input.name, file),
      onBytes: (count) => {
        this.bytes += count;
      },
      onEnd: (how) => {
        ending = how;
      },
    });
    for await (const batch of batches) {
      this.#add(batch);
      afterBatch?.();
    }
    return ending;
  }

  #add({ events, writes, damaged, clusters }: Batch): void {
    this.events += events;
    for (const name of clusters) this.clusters.add(name);
    for (const record of damaged) this.damage.add(record);
    for (const write of writes) this.shelf.addParsed(write);
  }

  /** Takes over a stretch that begins so many lines down that file. */
  append({ shelf, events, clusters, damage, bytes }: ShelvedStretch, path: string, linesBefore: number): void {
    const movedDown = (place: string): string =>
      path + place.slice(path.length).replace(/\d+/, (line) => `${Number(line) + linesBefore}`);
    this.shelf.append(shelf, linesBefore);
    this.events += events;
    this.bytes += bytes;
    for (const name of clusters) this.clusters.add(name);
    this.damage.merge({
      ...damage,
      first: damage.first.map(({ place, cause }) => ({ place: movedDown(place), cause })),
    });
  }
}

export async function shelveStretch(
  { path, descriptor, stretch, options }: StretchTask,
  spool: Spool,
): Promise<ShelvedStretch> {
  const pass = new FirstPass(options, spool);
  const chunks = chunksOf(descriptor, { path }, stretch);
  const ending = await pass.read({ name: path, chunks }, { descriptor, start: stretch.start });
  const { shelf, events, clusters, damage, bytes } = pass;
  return { ...ending, shelf: shelf.contents(), events, clusters, damage, bytes };
}
