import { close, open, read } from 'node:fs';
import { readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { getSystemErrorMap, promisify } from 'node:util';
import { Refusal } from '../refusal.ts';
import type { Stretch } from './stretch.ts';

export interface LogFile {
  path: string;
  /** Absent for a pipe, which can be read only once. */
  size?: number;
}

const CHUNK_BYTES = 1024 * 1024;
const readInto = promisify(read);

export const closeFile = promisify(close);
export const openFile = (path: string): Promise<number> => promisify(open)(path, 'r').catch(refuse(path));

function refuse(path: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    const reason = getSystemErrorMap().get(error.errno ?? 0)?.[1] ?? error.message;
    throw new Refusal(`Cannot read ${path}: ${reason}.`);
  };
}

/** The file itself, or all that a folder holds at any depth but hidden ones, by name. */
export async function filesAt(path: string, visited = new Set<string>()): Promise<LogFile[]> {
  const entry = await stat(path).catch(refuse(path));
  if (!entry.isDirectory()) return [entry.isFile() ? { path, size: entry.size } : { path }];
  // A link may lead back to a folder above it.
  const real = await realpath(path);
  if (visited.has(real)) return [];
  visited.add(real);
  const names = (await readdir(path).catch(refuse(path))).filter((name) => !name.startsWith('.')).sort();
  const found: LogFile[][] = [];
  for (const name of names) {
    const child = join(path, name);
    const isThere = await stat(child).then(Boolean, () => false);
    if (isThere) found.push(await filesAt(child, visited));
  }
  return found.flat().filter(({ size }) => size !== undefined);
}

/** Reads ahead on another thread, into two buffers in turn: a chunk is valid only until the next is asked for. */
export async function* chunksOf(
  descriptor: number,
  { path, size = CHUNK_BYTES }: LogFile,
  stretch?: Stretch,
): AsyncGenerator<Uint8Array> {
  const length = Math.min(Math.max(size, 4096), CHUNK_BYTES);
  const { start = 0, end = Number.POSITIVE_INFINITY } = stretch ?? {};
  let position = start;
  let [filling, spare] = [Buffer.allocUnsafe(length), Buffer.allocUnsafe(length)];
  // A pipe has no positions.
  const fill = (): Promise<number | NodeJS.ErrnoException> =>
    readInto(descriptor, filling, 0, Math.min(length, end - position), stretch ? position : null).then(
      ({ bytesRead }) => bytesRead,
      (error) => error,
    );
  let pending = fill();
  try {
    for (let filled = await pending; filled !== 0; filled = await pending) {
      if (typeof filled !== 'number') return refuse(path)(filled);
      position += filled;
      [filling, spare] = [spare, filling];
      pending = fill();
      yield spare.subarray(0, filled);
    }
  } finally {
    await pending;
  }
}
