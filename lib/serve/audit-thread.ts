// Reading and auditing have a thread of their own. The main one keeps HTTP, queries, alerts and every write to the file.
import { existsSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { proxy, transfer, wrap } from 'comlink';
import { TooLarge } from '../audit/limits.ts';
import type { Config } from '../config/config.ts';
import type { Environment } from '../config/environment.ts';
import type { Receiver } from '../pipeline/receive.ts';
import type { SqliteStore } from '../store/sqlite/store.ts';
import { StoreUnavailable } from '../store/store.ts';
import type { Auditing } from './audit-worker.ts';
import type { OnStored } from './writer.ts';

export interface AuditSettings {
  db: string;
  config: Config;
  env: Environment;
}

/** The bundler puts it beside this code. Run from source, there is none. */
const WORKER_FILE = new URL('./audit-worker.js', import.meta.url);
/** Enough that a batch is stored and forgotten before the collector has to copy it. */
const YOUNG_HEAP_MIB = 192;

/** The thread reads histories over a connection of its own, which a store in memory cannot give it. */
export const canAuditApart = (db: string): boolean => db !== ':memory:' && existsSync(WORKER_FILE);

export async function startAuditThread(
  settings: AuditSettings,
  store: SqliteStore,
  onStored: OnStored,
): Promise<Receiver & { stop(): Promise<void> }> {
  const { port1, port2 } = new MessageChannel();
  // Nothing listens for its errors: a thread that dies takes the process with it, and senders try again.
  const worker = new Worker(WORKER_FILE, {
    workerData: port2,
    transferList: [port2 as never],
    resourceLimits: { maxYoungGenerationSizeMb: YOUNG_HEAP_MIB },
  });
  const auditing = wrap<Auditing>(port1);
  await auditing.open(settings, proxy(store.commitRows), proxy(onStored));
  return {
    accept: (batch) => auditing.accept(batch).catch(rethrow),
    receive: (body, cluster) => auditing.receive(handedOver(body), cluster).catch(rethrow),
    async stop() {
      await auditing.close();
      await worker.terminate();
    },
  };
}

/** Without a copy, unless it shares its memory with other buffers. */
const handedOver = (body: Uint8Array): Uint8Array =>
  body.byteLength === body.buffer.byteLength ? transfer(body, [body.buffer]) : new Uint8Array(body);

/** An error crosses threads with its name, but without its class. */
function rethrow(error: Error): never {
  const Known = [TooLarge, StoreUnavailable].find(({ name }) => name === error.name);
  throw Known ? new Known(error.message) : error;
}
