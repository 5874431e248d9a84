// The watcher's side of the ingest routes.

import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import { asSent } from '../../model/sent-write.ts';
import type { Write } from '../../model/write.ts';
import { problemSchema, receiptSchema } from '../../service/api/schemas.ts';
import type { Log } from './kind-watch.ts';
import type { KindRef } from './kinds.ts';
import { BatchTooLarge, Unsendable } from './send-queue.ts';

const TIMEOUT_MS = 60_000;
/** The answers that blame the batch itself. Any other may change: a token is rotated, a proxy comes back. */
const FINAL_STATUSES = [400, 422];

export interface IngestTarget {
  url: string;
  cluster: string;
  token?: string;
}

export class IngestClient {
  constructor(
    private readonly target: IngestTarget,
    private readonly log: Log = () => {},
  ) {}

  /** An empty list stores nothing, so it proves the address and the token. */
  async send(writes: Write[], signal?: AbortSignal): Promise<void> {
    const items = writes.map(asSent);
    const list = JSON.stringify({ kind: 'WatchedVersionList', apiVersion: 'patchwatch.io/v1', items });
    const body = new Uint8Array(await promisify(gzip)(list));
    // API Gateway keeps a body's bytes only if its type is not text.
    const answer = await this.#request('POST', 'events', { body, type: 'application/gzip', signal });
    const receipt = receiptSchema.safeParse(answer).data;
    if (!receipt) throw new Error(`${this.target.url} does not answer as patchwatch does`);
    const [first] = receipt.damaged;
    if (first) this.log('warn', `the service could not read ${receipt.unreadable} of the versions: ${first.cause}`);
  }

  async report(kinds: KindRef[], signal?: AbortSignal): Promise<void> {
    await this.#request('PUT', 'watcher', { body: JSON.stringify({ kinds }), type: 'application/json', signal });
  }

  async #request(
    method: string,
    route: string,
    { body, type, signal }: { body: BodyInit; type: string; signal?: AbortSignal },
  ): Promise<unknown> {
    const { url, cluster, token } = this.target;
    // Not AbortSignal.any: under Node 20 the long-lived signal would keep every one derived from it.
    const request = new AbortController();
    const abort = (): void => request.abort(new Error('no answer in time'));
    const timer = setTimeout(abort, TIMEOUT_MS);
    signal?.addEventListener('abort', abort);
    try {
      const response = await fetch(`${url.replace(/\/$/, '')}/v1/clusters/${encodeURIComponent(cluster)}/${route}`, {
        method,
        body,
        headers: { 'content-type': type, ...(token && { authorization: `Bearer ${token}` }) },
        signal: request.signal,
        redirect: 'manual',
      }).catch((error: Error) => {
        throw new Error(`cannot reach ${url}: ${(error.cause as Error | undefined)?.message ?? error.message}`);
      });
      const answer: unknown = await response.json().catch(() => undefined);
      if (response.ok) return answer;
      const message = `${url} answered ${response.status}: ${problemSchema.safeParse(answer).data?.detail ?? response.statusText}`;
      if (response.status === 413) throw new BatchTooLarge(message);
      throw FINAL_STATUSES.includes(response.status) ? new Unsendable(message) : new Error(message);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }
}
