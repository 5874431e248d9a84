// The one way in which a history is audited. Writes wait in a window, where a later arrival can still be put before
// them, until they are closed. Hosts differ only in when they close them, and in what they save.

import { type Boundary, byVersion, cutInOrder, distinct, isOneLife } from '../history/order.ts';
import type { Write } from '../model/write.ts';
import type { AuditedStep, Auditor } from './auditor.ts';

/** Where the closed part of a history ends. */
export interface Cutoff {
  /** The time of its last write. */
  closedUntil: string;
  boundary?: Boundary;
}

const PAUSE_MS = 1000;

export class Window {
  /** Each once, by time. */
  open: Write[] = [];
  /** The same in the server's order. It is kept between cuts, or a long backlog would be sorted for each segment. */
  #ordered: Write[] | undefined;

  constructor(
    readonly auditor: Auditor,
    public cutoff: Cutoff = { closedUntil: '' },
  ) {}

  /** Takes writes in any order, and with repeats. */
  add(writes: readonly Write[]): this {
    this.open = distinct(this.open.concat(writes));
    this.#ordered = undefined;
    return this;
  }

  /** Audits the first writes in the server's order, or all. It gives them back by time, and audits each as its step is taken. */
  close(count = this.open.length): { writes: Write[]; steps: Iterable<AuditedStep> } {
    if (count === 0) return { writes: [], steps: [] };
    const ordered = this.#ordered ?? byVersion(this.open, this.cutoff.boundary);
    // A later pass orders the rest from the boundary alone. Across a restore or a new uid that may differ, so this one does too.
    if (!this.#ordered && isOneLife(ordered, this.cutoff.boundary)) this.#ordered = ordered;
    const first = ordered.splice(0, count);
    const { closed, inOrder, open, closedUntil, boundary } = cutInOrder(this.open, first, this.cutoff.boundary);
    [this.open, this.cutoff] = [open, { closedUntil, boundary }];
    return { writes: closed, steps: this.#audited(inOrder) };
  }

  *#audited(inOrder: Write[]): Generator<AuditedStep> {
    for (const write of inOrder) yield this.auditor.step(write);
  }

  /** How many to close, from `least` to `most`. A pause is best: writes that are close in time may yet trade places. */
  countAtPause(least: number, most: number): number {
    const timeAt = (index: number): number => Date.parse(this.open[index]?.time ?? '');
    let count = most;
    while (count > Math.max(least, 0) && timeAt(count) - timeAt(count - 1) < PAUSE_MS) count--;
    return count;
  }
}

/** Audits all of one object's writes at once. */
export const evaluate = (auditor: Auditor, writes: readonly Write[]): AuditedStep[] =>
  Array.from(new Window(auditor).add(writes).close().steps);
