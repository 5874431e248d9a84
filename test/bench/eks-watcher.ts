// What a log that has all its bodies would be on EKS: events without some of them, and a watcher's requests.

import { gzipSync } from 'node:zlib';
import { formatKind, HIDDEN_KINDS, isChosen } from '../../lib/hosts/watcher/kinds.ts';
import { Versions } from '../../lib/hosts/watcher/versions.ts';
import { asSent } from '../../lib/model/sent-write.ts';
import { createRedactor } from '../../lib/redact/redactor.ts';
import { INGEST_TOKEN, REDACTION_KEY } from '../live/aws-stack.ts';

const CLUSTER = '123456789012:us-east-1:prod';

const kindOf = ({ objectRef: ref = {}, responseObject }) => ({
  group: ref.apiGroup ?? '',
  resource: ref.resource ?? '',
  version: ref.apiVersion,
  kind: responseObject?.kind,
});
const isHidden = (event) => isChosen(kindOf(event), { kinds: HIDDEN_KINDS });

export function asEksLogsIt(event) {
  const { requestObject, responseObject, ...rest } = event;
  return isHidden(event) ? { ...rest, level: 'Metadata' } : event;
}

export function watcherOf(url: string) {
  const redactor = createRedactor({ key: REDACTION_KEY, configMaps: true, paths: [] });
  const kinds = new Map();
  const versions = new Map();
  let requests = 0;

  async function send(method, route, type, body) {
    const headers = { authorization: `Bearer ${INGEST_TOKEN}`, 'content-type': type };
    const answer = await fetch(`${url}/v1/clusters/${CLUSTER}/${route}`, { method, headers, body });
    if (!answer.ok) throw new Error(await answer.text());
    requests += 1;
  }

  /** A write that changed nothing makes no version. */
  function versionOf(event) {
    const { uid, resourceVersion } = event.responseObject?.metadata ?? {};
    if (!uid || !isHidden(event) || versions.get(uid) === resourceVersion) return [];
    versions.set(uid, resourceVersion);
    const kind = kindOf(event);
    if (!kinds.has(formatKind(kind))) kinds.set(formatKind(kind), { kind, seen: new Versions(CLUSTER, kind) });
    const type = { create: 'ADDED', delete: 'DELETED' }[event.verb] ?? 'MODIFIED';
    return redactor.write(kinds.get(formatKind(kind)).seen.watched(type, event.responseObject, event.stageTimestamp));
  }

  return {
    async push(events) {
      const items = events.flatMap(versionOf);
      const list = JSON.stringify({
        kind: 'WatchedVersionList',
        apiVersion: 'patchwatch.io/v1',
        items: items.map(asSent),
      });
      if (items.length > 0) await send('POST', 'events', 'application/gzip', gzipSync(list));
    },
    report() {
      const watched = [...kinds.values()].map(({ kind: { group, resource } }) => ({ group, resource }));
      return send('PUT', 'watcher', 'application/json', JSON.stringify({ kinds: watched }));
    },
    /** Since it was last asked. */
    takeRequests() {
      const taken = requests;
      requests = 0;
      return taken;
    },
  };
}
