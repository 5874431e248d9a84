import type { Activity } from '../../store/activity.ts';
import { commitObjects, type Redaction, readHistories, readSegment } from '../../store/dynamo/histories.ts';
import { dynamoStore } from '../../store/dynamo/store.ts';
import type { Table } from '../../store/dynamo/table.ts';
import type { ObjectUpdate, Store } from '../../store/store.ts';

export interface BatchOutcome {
  /** Not yet stored: the caller adds it once for the whole batch. */
  activity: Activity[];
  /** When the last finding that the batch put in the outbox settles. */
  alertDueAt?: string;
}

/** The store for one batch of the stream, which is audited in slices. */
export function batchStore(table: Table, redaction: Redaction): { store: Store; outcome: BatchOutcome } {
  const outcome: BatchOutcome = { activity: [] };

  const applied = (update: ObjectUpdate): void => {
    outcome.activity.push(update.activity);
    for (const { alertDueAt } of update.findings) {
      if (alertDueAt && alertDueAt > (outcome.alertDueAt ?? '')) outcome.alertDueAt = alertDueAt;
    }
  };

  const store: Store = {
    ...dynamoStore(table),
    readHistories: (keys) => readHistories(table, keys, { redaction }),
    readSegment: (key, id) => readSegment(table, key, id, redaction),
    commit(updates, activity) {
      for (const part of activity) outcome.activity.push(part);
      return commitObjects(table, updates, { redaction, applied });
    },
  };
  return { store, outcome };
}
