// Where `check` learns authors from, besides managedFields.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { DryRun } from '../../engine/predict.ts';
import { windowOf } from '../../engine/stored-history.ts';
import { uidIn } from '../../history/version.ts';
import { byHistory } from '../../kubernetes/relevance.ts';
import { Refusal } from '../../model/refusal.ts';
import { type ObjectRef, objectKey, type Write } from '../../model/write.ts';
import { createRedactor, type Redactor } from '../../redact/redactor.ts';
import type { Config } from '../../service/config/config.ts';
import { counted } from '../../text/format.ts';
import type { Context } from '../check/check-object.ts';
import { readInputs } from '../scan/inputs.ts';
import { DEFAULT_CLUSTER } from '../scan/scan.ts';
import { keyFileOf, redactorFor } from '../serve/redaction-key.ts';
import { warn } from './output.ts';

export interface RecordFlags {
  log?: string[];
  db?: string;
}

/** By `objectKey`. */
type Histories = Map<string, DryRun['history']>;

/** Live values are compared with a store's, so they are hashed as those were. */
export function redactorOf({ db }: RecordFlags, config: Config): Redactor {
  const { configMaps = false, paths } = config.redact;
  if (db === undefined) return createRedactor({ key: randomBytes(32), configMaps, paths });
  if (!existsSync(db)) throw new Refusal(`There is no store at ${db}.`);
  if (!process.env.PATCHWATCH_REDACTION_KEY && !existsSync(keyFileOf(db))) throw needsKey(db);
  return redactorFor(db, config, process.env);
}

const needsKey = (db: string): Refusal =>
  new Refusal(`--db needs the key that hashed the store's values, in ${keyFileOf(db)} or PATCHWATCH_REDACTION_KEY.`);

/** A record may hold several clusters, under names of its own. The uid tells which object is the live one. */
export async function readRecords(
  { log, db }: RecordFlags,
  objects: ObjectRef[],
  redactor: Redactor,
): Promise<Context['recordOf']> {
  if (!log && !db) return () => undefined;
  const histories = db ? await fromStore(db, objects, redactor) : await fromLog(log ?? [], objects, redactor);
  const clusters = [...new Set([...histories.keys()].map((key) => key.slice(0, key.indexOf('\n'))))];
  return (object, uid) =>
    clusters.flatMap((cluster) => {
      const history = histories.get(objectKey(cluster, object));
      return history && uidsIn(history).includes(uid) ? { cluster, history } : [];
    })[0];
}

const uidsIn = (history: DryRun['history']): (string | undefined)[] =>
  Array.isArray(history)
    ? history.map(({ uid }) => uid)
    : [uidIn(history.checkpoint?.version?.object), ...uidsIn(windowOf(history))];

async function fromLog(paths: string[], objects: ObjectRef[], redactor: Redactor): Promise<Histories> {
  const wanted = new Set(objects.map((object) => objectKey('', object)));
  const writes: Write[] = [];
  let damaged = 0;
  for await (const batch of readInputs(paths, { cluster: DEFAULT_CLUSTER, redactor })) {
    for (const write of batch.writes) if (wanted.has(objectKey('', write.object))) writes.push(write);
    damaged += batch.damaged.length;
  }
  if (damaged > 0) warn(`${counted(damaged, 'record')} could not be read; patchwatch scan says where and why.`);
  return byHistory(writes);
}

async function fromStore(file: string, objects: ObjectRef[], { keyName }: Redactor): Promise<Histories> {
  const { openSqliteStore } = await import('../../store/sqlite/store.ts');
  const store = openSqliteStore(file, { readOnly: true });
  try {
    if (store.redaction.needsUpgrade)
      throw new Refusal(`${file} is from 0.1.0. Upgrade it first: patchwatch redact STORE`);
    if (store.redaction.hasOtherKey(keyName)) throw needsKey(file);
    const clusters = new Set((await store.listActivity('')).map(({ cluster }) => cluster));
    const keys = [...clusters].flatMap((cluster) => objects.map((object) => objectKey(cluster, object)));
    return new Map([...(await store.readHistories(keys))].map(([key, { history }]) => [key, history]));
  } finally {
    store.close();
  }
}
