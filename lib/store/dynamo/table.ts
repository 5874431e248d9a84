import type { DynamoDBClient, TransactionCanceledException } from '@aws-sdk/client-dynamodb';
import {
  BatchGetCommand,
  BatchWriteCommand,
  type BatchWriteCommandInput,
  DynamoDBDocumentClient,
  PutCommand,
  type PutCommandInput,
  QueryCommand,
  ScanCommand,
  TransactWriteCommand,
} from '@aws-sdk/lib-dynamodb';
import { LRUCache } from 'lru-cache';
import { fewAtOnce, inBatches } from './batches.ts';
import type { Bucket } from './bucket.ts';
import { fromItem, type Item, type Key, type Row, toItem } from './item.ts';
import { sendUntilDone, unavailable } from './remainder.ts';

export const TRANSACTION_ITEMS = 100;
/** In items, and in characters of JSON. Parsed, they take several times as much of a function's memory. */
const MOST_HELD = { max: 1000, maxSize: 16 * 1024 * 1024 };

type WriteRequest = NonNullable<BatchWriteCommandInput['RequestItems']>[string][number];

export interface Query {
  /** An index, which is named after its partition key, and its sort key. */
  index?: { name: string; sortKey: string };
  partition: string;
  range?: readonly ['<' | '>=' | 'begins_with', string] | undefined;
  descending?: boolean;
  /** Of the first page. Each later one is larger. */
  pageSize?: number;
}

/** One DynamoDB table of compressed values of any size. It knows nothing of what they mean. */
export class Table {
  private readonly client: DynamoDBDocumentClient;
  /** The S3 object that each large item had when last seen, to be deleted once the item is replaced. */
  private readonly blobs = new Map<string, string>();
  private readonly holds = new LRUCache<string, { writer: string; value: unknown }>(MOST_HELD);

  constructor(
    dynamo: DynamoDBClient,
    private readonly name: string,
    private readonly bucket: Bucket,
  ) {
    this.client = DynamoDBDocumentClient.from(dynamo, { marshallOptions: { removeUndefinedValues: true } });
  }

  value<Value>(item: Item): Promise<Value> {
    return fromItem(item, this.bucket);
  }

  /** What this very table's write of the item asked it to hold. Nothing, if anyone has written the item since. */
  held<Value>(item: Item): Value | undefined {
    const hold = this.holds.get(idOf(item));
    return hold && hold.writer === item.writer ? (hold.value as Value) : undefined;
  }

  values<Value>(items: Item[]): Promise<Value[]> {
    return fewAtOnce(items, (item) => this.value<Value>(item));
  }

  /** The items that exist among distinct keys, in any order. */
  async get(keys: Key[]): Promise<Item[]> {
    const items: Item[] = [];
    const read = async (Keys: Key[]): Promise<Key[]> => {
      const command = new BatchGetCommand({ RequestItems: { [this.name]: { Keys, ConsistentRead: true } } });
      const { Responses, UnprocessedKeys } = await this.client.send(command).catch(unavailable);
      items.push(...((Responses?.[this.name] ?? []) as Item[]));
      return (UnprocessedKeys?.[this.name]?.Keys ?? []) as Key[];
    };
    await fewAtOnce(inBatches(keys, { items: 100 }), (batch) => sendUntilDone('the table', batch, read));
    this.remember(items);
    return items;
  }

  /** Fetches the next page only when it is asked for. */
  async *query({ index, partition, range, descending, pageSize }: Query): AsyncGenerator<Item> {
    const request = {
      TableName: this.name,
      IndexName: index?.name,
      ConsistentRead: !index,
      KeyConditionExpression: `#partition = :partition${range ? ` AND ${comparison(range[0])}` : ''}`,
      ExpressionAttributeNames: {
        '#partition': index?.name ?? 'pk',
        ...(range && { '#sort': index?.sortKey ?? 'sk' }),
      },
      ExpressionAttributeValues: { ':partition': partition, ...(range && { ':sort': range[1] }) },
      ScanIndexForward: !descending,
    };
    let from: Record<string, unknown> | undefined;
    let Limit = pageSize;
    do {
      const command = new QueryCommand({ ...request, Limit, ExclusiveStartKey: from });
      const page = await this.client.send(command).catch(unavailable);
      if (Limit) Limit = Math.min(Limit * 4, 10_000);
      yield* (page.Items ?? []) as Item[];
      from = page.LastEvaluatedKey;
    } while (from);
  }

  /** One page of the whole table, in no useful order. */
  async scan(limit: number, after?: Key): Promise<{ items: Item[]; next?: Key }> {
    const request = { TableName: this.name, ConsistentRead: true, Limit: limit, ExclusiveStartKey: after };
    const { Items = [], LastEvaluatedKey } = await this.client.send(new ScanCommand(request)).catch(unavailable);
    this.remember(Items as Item[]);
    return { items: Items as Item[], next: LastEvaluatedKey as Key | undefined };
  }

  async queryValues<Value>(query: Query): Promise<Value[]> {
    const items: Item[] = [];
    for await (const item of this.query(query)) items.push(item);
    return this.values(items);
  }

  /** Writes all the rows or none, and only while `guard` is still one revision behind. False on a lost race. */
  async write(rows: Row[], guard?: Row): Promise<boolean> {
    const replaced = rows.flatMap((row) => this.blobs.get(idOf(row)) ?? []);
    const items = await Promise.all(rows.map((row) => toItem(row, this.bucket)));
    const puts = items.map((Item) => ({ TableName: this.name, Item, ...condition(Item) }));
    const checks = guard ? [{ TableName: this.name, Key: { pk: guard.pk, sk: guard.sk }, ...condition(guard) }] : [];
    // A transaction costs twice as much, and most writes need none.
    const sent: Promise<unknown> =
      puts[0] && puts.length + checks.length === 1
        ? this.client.send(new PutCommand(puts[0]))
        : this.client.send(
            new TransactWriteCommand({
              TransactItems: [...puts.map((Put) => ({ Put })), ...checks.map((ConditionCheck) => ({ ConditionCheck }))],
            }),
          );
    const won = await sent.then(
      () => true,
      (error) => (isLostRace(error) ? false : unavailable(error)),
    );
    if (won) {
      this.remember(items);
      for (const [i, item] of items.entries()) {
        const { value, size } = rows[i]?.hold ?? {};
        if (size) this.holds.set(idOf(item), { writer: item.writer, value }, { size });
      }
    }
    const unused = won ? replaced : items.flatMap(({ blob }) => blob?.key ?? []);
    // The outcome is settled, and an object left behind only takes up space.
    await Promise.allSettled(unused.map((key) => this.bucket.delete(key)));
    return won;
  }

  /** Writes rows with distinct keys, without conditions and not as one. */
  async putEach(rows: Row[]): Promise<void> {
    const items = await fewAtOnce(rows, (row) => toItem(row, this.bucket));
    await this.writeEach(items.map((Item) => ({ PutRequest: { Item } })));
  }

  deleteEach(keys: Key[]): Promise<void> {
    return this.writeEach(keys.map(({ pk, sk }) => ({ DeleteRequest: { Key: { pk, sk } } })));
  }

  private remember(items: Item[]): void {
    for (const item of items) {
      if (item.blob) this.blobs.set(idOf(item), item.blob.key);
      else this.blobs.delete(idOf(item));
    }
  }

  private async writeEach(requests: WriteRequest[]): Promise<void> {
    const write = async (batch: WriteRequest[]): Promise<WriteRequest[]> => {
      const command = new BatchWriteCommand({ RequestItems: { [this.name]: batch } });
      return (await this.client.send(command).catch(unavailable)).UnprocessedItems?.[this.name] ?? [];
    };
    await fewAtOnce(inBatches(requests, { items: 25 }), (batch) => sendUntilDone('the table', batch, write));
  }
}

const comparison = (how: string): string =>
  how === 'begins_with' ? 'begins_with(#sort, :sort)' : `#sort ${how} :sort`;

const idOf = ({ pk, sk }: Key): string => `${pk} ${sk}`;

type Condition = Pick<PutCommandInput, 'ExpressionAttributeValues'> & { ConditionExpression: string | undefined };

function condition({ revision, writer = 'nobody' }: Pick<Row, 'revision'> & { writer?: string }): Condition {
  if (revision === undefined) return { ConditionExpression: undefined };
  const first = revision === 1;
  return {
    ConditionExpression: `${first ? 'attribute_not_exists(pk)' : 'revision = :previous'} OR writer = :writer`,
    ExpressionAttributeValues: { ':writer': writer, ...(!first && { ':previous': revision - 1 }) },
  };
}

function isLostRace({ name, CancellationReasons = [] }: TransactionCanceledException): boolean {
  const causes = [name, ...CancellationReasons.map(({ Code = '' }) => Code)];
  return causes.some((cause) => /^(ConditionalCheckFailed|TransactionConflict)/.test(cause));
}
