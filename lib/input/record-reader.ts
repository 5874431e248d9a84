import { gunzipSync } from 'node:zlib';
import type { Json, JsonObject } from '../json/value.ts';
import type { Platform } from '../kubernetes/platforms.ts';
import type { Write } from '../model/write.ts';
import { ArchiveDamage } from './archive-damage.ts';
import { CAUSES, type Damaged, parseJson, Unreadable } from './damage.ts';
import { type Content, type Found, findEvents, type Place } from './envelopes.ts';
import { readEvent } from './event.ts';
import { type Frame, type FrameReader, type FrameResult, Framer, type Position } from './framer.ts';
import { formatMiB, InflationBudget, MAX_PAYLOAD_BYTES, MAX_WRAPPINGS } from './limits.ts';
import { type Origin, originOf } from './origin.ts';
import { sharing } from './sharing.ts';
import { LineJoiner, type Piece } from './split-lines.ts';
import { watchedVersionOf } from './watched-version.ts';

export interface ReadOptions {
  /** The cluster of events whose envelope names none. */
  cluster: string;
  /** Use `cluster` whatever an envelope says. */
  forceCluster?: boolean;
  /** The AWS account and region of CloudWatch envelopes that do not give them. */
  account?: string;
  region?: string;
  redactor: { write(write: Write): Write };
  /** Past this, reading stops with `TooLarge`. */
  maxInflatedBytes?: number;
}

export interface Batch {
  /** Reads, early stages and repeats included. */
  events: number;
  writes: Write[];
  damaged: Damaged[];
  /** All that were heard from, if only through a read. */
  clusters: string[];
  /** Present if an envelope shows it. */
  platform?: Platform;
}

/**
 * Lets a host take the text of an event before it is parsed. True means that it is one event, and now the host's to
 * read. `within` is its place in the envelope at `frame`, and absent when the text is that frame itself.
 */
export type Claim = (bytes: Buffer, cluster: string, frame: Position, within?: string) => boolean;

interface Context extends Place {
  frame: Position;
  wrappings: number;
  /** It lies inside a damaged record, which was counted already. */
  salvaged?: boolean;
}

export const formatPosition = ({ line, column }: Pick<Position, 'line' | 'column'>): string =>
  column > 0 ? `line ${line}, byte ${column + 1}` : `line ${line}`;

const START: Position = { line: 1, column: 0, offset: 0 };

/** Opens records of every supported form down to their events, and collects the redacted writes. */
export class RecordReader implements FrameReader {
  readonly budget: InflationBudget;
  readonly #options: ReadOptions;
  readonly #origin: Origin;
  readonly #claim: Claim | undefined;
  readonly #joiner = new LineJoiner<Context>((bytes, context) => this.#bytes(bytes, context));
  #archive: ArchiveDamage | undefined;
  #platform: Platform | undefined;
  #damages = 0;
  #events = 0;
  #writes: Write[] = [];
  #damaged: Damaged[] = [];
  #clusters = new Set<string>();
  #redactor: ReadOptions['redactor'];

  constructor(options: ReadOptions, claim?: Claim) {
    this.budget = new InflationBudget(options.maxInflatedBytes);
    this.#options = options;
    this.#origin = { account: options.account, region: options.region };
    this.#claim = claim;
    this.#redactor = sharing(options.redactor);
  }

  /** Hands over what was read since the last call. */
  take(): Batch {
    const batch = {
      events: this.#events,
      writes: this.#writes,
      damaged: this.#damaged,
      clusters: [...this.#clusters],
      platform: this.#platform,
    };
    this.#events = 0;
    this.#writes = [];
    this.#damaged = [];
    this.#clusters.clear();
    this.#redactor = sharing(this.#options.redactor);
    return batch;
  }

  document(document: unknown): void {
    const context = this.#contextAt(START);
    this.#take(findEvents(document as Json, context), context);
    this.end();
  }

  frame(frame: Frame): FrameResult {
    return this.#frame(frame, this.#contextAt(frame));
  }

  piece(piece: Piece, position: Position): boolean {
    return this.#joiner.add(piece, this.#contextAt(position));
  }

  damaged(position: Position, cause: string): void {
    this.#report(this.#contextAt(position), cause);
  }

  /** What follows is this member of an archive. */
  enterMember(name: string): void {
    this.#joiner.end();
    this.#archive ??= new ArchiveDamage((damaged) => this.#damaged.push(damaged));
    this.#archive.enter(name);
  }

  end(): void {
    this.#joiner.end();
    this.#archive?.end();
  }

  #contextAt({ line, column, offset }: Position): Context {
    const within = this.#archive?.within ?? '';
    return { origin: this.#origin, within, frame: { line, column, offset }, wrappings: 0, salvaged: false };
  }

  #frame({ bytes, envelopes, salvaged }: Frame, outer: Context): FrameResult {
    const origin = envelopes.reduce((known, envelope) => originOf(envelope, known), outer.origin);
    const context = { ...outer, origin, salvaged: salvaged || outer.salvaged };
    if (!salvaged && !origin.foreign && this.#claimed(bytes, context)) return 'read';
    const record = parseJson(bytes.toString()) as Json | undefined;
    if (record === undefined) return 'invalid';
    const [events, damages] = [this.#events, this.#damages];
    // A table that is read row by row names its columns first.
    const columns = Array.isArray(record) ? envelopes.at(-1)?.columns : undefined;
    if (!origin.foreign) this.#take(findEvents(columns ? { columns, rows: [record] } : record, context), context);
    return this.#events > events || (!salvaged && this.#damages === damages) ? 'read' : 'unread';
  }

  #claimed(bytes: Buffer, context: Context): boolean {
    if (!this.#claim) return false;
    const cluster = this.#clusterOf(context.origin);
    const within = context.wrappings > 0 || this.#archive ? context.within : undefined;
    const claimed = this.#claim(bytes, cluster, context.frame, within);
    if (claimed) this.#count(cluster, context.origin);
    return claimed;
  }

  #count(cluster: string, { platform }: Origin): void {
    this.#archive?.sawEvent();
    this.#platform ??= platform;
    this.#events += 1;
    this.#clusters.add(cluster);
  }

  #clusterOf({ cluster }: Origin): string {
    if (!cluster || this.#options.forceCluster) return this.#options.cluster;
    return cluster.filter(Boolean).join(':').replaceAll('\n', ' ') || this.#options.cluster;
  }

  #report({ frame, within, salvaged }: Context, cause: string): void {
    if (salvaged) return;
    const damaged = { place: formatPosition(frame) + within, cause };
    this.#damages += 1;
    if (this.#archive) this.#archive.add(damaged);
    else this.#damaged.push(damaged);
  }

  #take(found: Found[], { frame, wrappings, salvaged }: Context): void {
    for (const { content, origin, within } of found) {
      const context = { origin, within, frame, wrappings, salvaged };
      try {
        this.#content(content, context);
      } catch (error) {
        if (!(error instanceof Unreadable)) throw error;
        this.#report(context, error.message);
      }
    }
  }

  #content(content: Content, context: Context): void {
    if ('event' in content) this.#event(content.event, context);
    else if ('text' in content) this.#bytes(Buffer.from(content.text), context);
    else if ('gzip' in content) this.#bytes(this.#inflate(content.gzip), context);
    else if ('watched' in content) this.#watched(content.watched, context);
    else if ('damage' in content) this.#report(context, content.damage);
    else if ('piece' in content && !this.#joiner.add(content.piece, context)) {
      if (content.whole.length === 0) this.#report(context, CAUSES.notAnEvent);
      this.#take(content.whole, context);
    }
  }

  #inflate(payload: Buffer): Buffer {
    let inflated: Buffer;
    try {
      inflated = gunzipSync(payload, { maxOutputLength: MAX_PAYLOAD_BYTES });
    } catch (error) {
      if (!(error instanceof RangeError)) throw new Unreadable(CAUSES.badGzip);
      this.budget.spend(MAX_PAYLOAD_BYTES + 1);
      throw new Unreadable(`inflates past the limit of ${formatMiB(MAX_PAYLOAD_BYTES)}`);
    }
    this.budget.spend(inflated.length);
    return inflated;
  }

  /** What an envelope holds as text or base64 is a small input of its own, in any form. */
  #bytes(bytes: Buffer, outer: Context): void {
    const context = { ...outer, wrappings: outer.wrappings + 1 };
    if (context.wrappings > MAX_WRAPPINGS) return void this.#report(context, CAUSES.tooWrapped);
    const framer = new Framer({
      frame: (frame) => this.#frame(frame, context),
      piece: (piece) => this.#joiner.add(piece, context),
      damaged: (_, cause) => this.#report(context, cause),
    });
    framer.push(bytes);
    framer.end();
  }

  #event(event: JsonObject, context: Context): void {
    const cluster = this.#clusterOf(context.origin);
    const { writes, damage } = readEvent(event, cluster, this.#redactor);
    for (const write of writes) this.#writes.push(write);
    if (damage) this.#report({ ...context, salvaged: false }, damage);
    this.#count(cluster, context.origin);
  }

  #watched(version: JsonObject, context: Context): void {
    const named = typeof version.cluster === 'string' ? { cluster: [version.cluster] } : context.origin;
    const cluster = this.#clusterOf(named);
    this.#writes.push(this.#redactor.write(watchedVersionOf(version, cluster)));
    this.#count(cluster, context.origin);
  }
}
