import { readSync } from 'node:fs';

const BLOCK_BYTES = 64 * 1024;
const SLOTS = 128;

interface Slot {
  /** The block that was last asked for. */
  descriptor: number;
  start: number;
  isLoaded: boolean;
  bytes?: Buffer;
}

/**
 * Reads small ranges of open files. Neighbours in a log are mostly wanted at about the same time, so a block that is
 * asked for twice is read whole and kept. In a shuffled log that seldom happens, and nothing is read in vain.
 */
export class BlockCache {
  readonly #slots: Slot[] = Array.from({ length: SLOTS }, () => ({ descriptor: -1, start: 0, isLoaded: false }));
  #loose = Buffer.alloc(0);

  /** Valid until the next call. */
  read(descriptor: number, offset: number, length: number): Buffer {
    const block = Math.floor(offset / BLOCK_BYTES);
    const start = block * BLOCK_BYTES;
    const slot = this.#slots[block % SLOTS] as Slot;
    const isAgain = slot.descriptor === descriptor && slot.start === start;
    if (!isAgain) {
      slot.descriptor = descriptor;
      slot.start = start;
      slot.isLoaded = false;
    }
    if (!isAgain || offset + length > start + BLOCK_BYTES) return this.#readLoose(descriptor, offset, length);
    slot.bytes ??= Buffer.allocUnsafe(BLOCK_BYTES);
    // A file that has shrunk leaves zeros, which are reported as damage.
    if (!slot.isLoaded) slot.bytes.fill(0, readSync(descriptor, slot.bytes, 0, BLOCK_BYTES, start));
    slot.isLoaded = true;
    return slot.bytes.subarray(offset - start, offset - start + length);
  }

  #readLoose(descriptor: number, offset: number, length: number): Buffer {
    if (length > this.#loose.length) this.#loose = Buffer.allocUnsafe(2 * length);
    return this.#loose.subarray(0, readSync(descriptor, this.#loose, 0, length, offset));
  }
}
