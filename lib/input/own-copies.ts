// Reading for the library. Inside patchwatch writes share their unchanged parts, which nobody may then change. A
// program that is handed writes may do with them as it likes, so each of these is a copy of its own.

import * as read from './read.ts';

const withCopies = (batch: read.Batch): read.Batch => ({
  ...batch,
  writes: batch.writes.map((write) => JSON.parse(JSON.stringify(write))),
});

/** Reads one whole input, such as the body of a request. Throws `TooLarge` past `maxInflatedBytes`. */
export const readBatch = async (bytes: Uint8Array, options: read.ReadOptions): Promise<read.Batch> =>
  withCopies(await read.readBatch(bytes, options));

/** Reads an input of any length in any supported form, gzipped or not, and yields what each chunk completes. */
export async function* readBatches(
  chunks: AsyncIterable<Uint8Array>,
  options: read.ReadOptions,
): AsyncIterable<read.Batch> {
  for await (const batch of read.readBatches(chunks, options)) yield withCopies(batch);
}
