// The built bundles on the packaged stack in moto, from a CloudWatch payload to Slack and the API. The tests share
// one stack and keep apart by cluster; the last one judges the calls of all.
import { randomBytes } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import {
  CloudWatchLogsClient,
  CreateLogGroupCommand,
  CreateLogStreamCommand,
  PutLogEventsCommand,
} from '@aws-sdk/client-cloudwatch-logs';
import { CreateBucketCommand, S3Client } from '@aws-sdk/client-s3';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { inBatches } from '../../lib/store/dynamo/batches.ts';
import { Bucket } from '../../lib/store/dynamo/bucket.ts';
import { inflate, pack } from '../../lib/store/dynamo/packing.ts';
import { corpusPath, events, secrets } from '../corpus.ts';
import { dealt, essence, findingsOf, incidentEvents, writesOf } from '../hosts/lambda/incidents.ts';
import { httpEvent, kinesisRecord, logsEvent, logsPayload, scheduledEvent } from '../hosts/lambda/lambda-events.ts';
import { recipe } from '../recipes.ts';
import { startSlack } from '../service/alerts/slack-stand-in.ts';
import { eventList, lostFinalizer } from '../service/service.ts';
import { json, outputOf } from './aws/front.ts';
import { needsOf } from './aws/iam.ts';
import { API_TOKEN, INGEST_TOKEN, startAwsStack } from './aws-stack.ts';
import { until } from './processes.ts';

const PROD = '123456789012:us-east-1:prod';
const incidents = incidentEvents(['finalizer-overwritten', 'field-fight']);

const eks = (cluster) => `123456789012:us-east-1:${cluster}`;
const expectedOf = (some, cluster) => essence(findingsOf(writesOf(some, cluster)));
const found = async (cluster) => essence(await stack.findings({ cluster }));
const ingest = (event) => stack.functions.ingest.invoke(event);
const bucketOf = (name) => new Bucket(stack.client(S3Client), name);

function request(method, path, token, body) {
  const isJson = !Buffer.isBuffer(body);
  const headers = {
    authorization: `Bearer ${token}`,
    'content-type': isJson ? 'application/json' : 'application/gzip',
  };
  return fetch(`${stack.url}${path}`, { method, headers, body: isJson ? JSON.stringify(body) : body });
}

async function health() {
  const { notify } = stack.functions;
  notify.log = '';
  await notify.invoke(scheduledEvent());
  return until('the health line', () => JSON.parse(notify.log.split('\n').find((line) => line.includes('_aws'))));
}

const slack = await startSlack();
const stack = await startAwsStack({
  params: {
    logGroups: '/aws/eks/prod/cluster,/aws/eks/mute/cluster',
    memberAccounts: '444455556666',
    backfillBucket: 'old-logs',
  },
  config: { alerts: { settleSeconds: 1 } },
  secrets: { 'notify/PATCHWATCH_SLACK_WEBHOOK_URL': slack.webhookUrl },
});
afterEach(() => {
  stack.faults.length = 0;
});
afterAll(async () => {
  await stack.stop();
  await slack.stop();
});

describe('from a cluster to a person', () => {
  test('an incident in a CloudWatch payload reaches Slack once, with a link that the API answers', async () => {
    const incident = incidentEvents(['finalizer-overwritten']);
    await ingest(logsEvent(incident, { cluster: 'first' }));
    await stack.drain();
    slack.intercept = () =>
      slack.requests.length === 1 ? { status: 429, headers: { 'retry-after': '1' } } : undefined;
    await until('the queue to wake notify', stack.wake);
    await Promise.all([health(), stack.functions.notify.invoke({ Records: [] })]);

    const [finding] = await stack.findings({ cluster: eks('first'), rule: 'finalizer-overwritten' });
    expect(slack.requests).toHaveLength(2);
    expect(slack.messages).toHaveLength(1);
    expect(JSON.stringify(slack.messages[0])).toContain(
      `${stack.functions.notify.env.PATCHWATCH_API_URL}/#/findings/${finding.id}`,
    );
    expect(await stack.get(`/v1/findings/${finding.id}`)).toMatchObject({ status: 'open', object: finding.object });
    const timeline = await stack.get(
      `/v1/timeline?${new URLSearchParams({ cluster: finding.cluster, ...finding.object })}`,
    );
    expect(timeline.items.map(({ auditID }) => auditID)).toContain(finding.auditIDs[0]);
    expect((await stack.get('/v1/alerts')).channels).toMatchObject([{ name: 'slack', queued: 0 }]);
    expect(await (await fetch(`${stack.url}/`)).text()).toContain('<title>');
  });

  test("a bug's act reaches its findings and its new objects, even if the request dies on the way", async () => {
    const lose = async (...names) => {
      await request(
        'POST',
        '/v1/clusters/triaged/events',
        INGEST_TOKEN,
        eventList(names.flatMap((one) => lostFinalizer(one))),
      );
      await stack.drain();
    };
    const losses = () => stack.findings({ cluster: 'triaged', rule: 'finalizer-overwritten' });
    const statuses = async () => (await losses()).map(({ status }) => status);
    await lose('web', 'cart');
    const [{ bug }] = await losses();
    const act = (status) => request('PATCH', `/v1/bugs/${bug}?cluster=triaged`, API_TOKEN, { status });

    expect(await (await act('acknowledged')).json()).toEqual({ bug, changed: 2 });
    await lose('till');
    expect(await statuses()).toEqual(Array(3).fill('acknowledged'));

    stack.faults.push(async (call, next) =>
      call.caller === 'api' && call.input?.Item?.pk.S.startsWith('finding#')
        ? json({ __type: 'ValidationException', message: 'a fault' }, 400)
        : next(),
    );
    expect((await act('resolved')).ok).toBe(false);
    expect(await statuses()).toEqual(Array(3).fill('acknowledged'));
    await health();
    expect(await statuses()).toEqual(Array(3).fill('resolved'));
    // The tests that follow expect an empty outbox.
    await until('the outbox to empty', async () => {
      await health();
      return !(await stack.get('/v1/alerts')).nextDueAt;
    });
  });

  test('a backfill from S3 goes on past its time limit, finds what scan finds, and stays out of Slack', async () => {
    await stack.client(S3Client).send(new CreateBucketCommand({ Bucket: 'old-logs' }));
    const some = incidentEvents(['finalizer-overwritten', 'field-fight', 'noop-write-loop', 'crd-drift']);
    for (const [i, part] of dealt(some, 12).entries()) {
      await bucketOf('old-logs').put(`export/${i}.gz`, gzipSync(part.map((event) => JSON.stringify(event)).join('\n')));
    }
    stack.functions.backfill.timeLeft = 1000;
    const result = await stack.cli('backfill', 's3://old-logs/export/', '--cluster', 'archive');
    stack.functions.backfill.timeLeft = 900_000;

    const expected = expectedOf(some, 'archive');
    expect(result).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(`recorded ${expected.length} new findings`),
    });
    expect(await found('archive')).toEqual(expected);
    const handovers = stack.calls.filter(
      ({ caller, operation, body }) => caller === 'backfill' && operation === 'Invoke' && body.includes('cursor'),
    );
    expect(handovers.length).toBeGreaterThan(12);
    expect((await stack.get('/v1/alerts')).nextDueAt).toBeUndefined();
  });

  test.each([
    [['s3://old-logs/export/'], 'give its name with --cluster'],
    [['s3://old-logs/nothing/'], 'there are no files under s3://old-logs/nothing/'],
    [['--eks', 'absent', '--since', '1d'], '/aws/eks/absent/cluster does not exist'],
    [['--job', 'never'], 'there is no backfill never'],
    [['./audit.log'], 'For local files, use scan'],
  ])('backfill %j is refused with its cause', async (args, words) => {
    expect(await stack.cli('backfill', ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(words) });
  });

  test('CloudWatch is read by scan --eks and by a backfill, which leaves live findings alone', async () => {
    // CloudWatch refuses old events.
    const shift = Date.now() - 3_600_000 - Date.parse(incidents[0].stageTimestamp);
    const recent = incidents.map((event) => {
      const stageTimestamp = new Date(Date.parse(event.stageTimestamp) + shift).toISOString();
      return { ...event, stageTimestamp, requestReceivedTimestamp: stageTimestamp };
    });
    const logs = stack.client(CloudWatchLogsClient);
    const place = { logGroupName: '/aws/eks/past/cluster', logStreamName: 'kube-apiserver-audit-0f3c' };
    await logs.send(new CreateLogGroupCommand(place));
    await logs.send(new CreateLogStreamCommand(place));
    const logEvents = recent.map((event) => ({
      timestamp: Date.parse(event.stageTimestamp),
      message: JSON.stringify(event),
    }));
    logEvents.push({
      timestamp: logEvents[0].timestamp,
      message: `${logEvents[0].message.slice(0, 300)}[Truncated...]`,
    });
    await logs.send(
      new PutLogEventsCommand({ ...place, logEvents: logEvents.sort((a, b) => a.timestamp - b.timestamp) }),
    );
    const expected = expectedOf(recent, eks('past'));

    const scanned = await stack.cli('scan', '--eks', 'past', '--since', '2h', '--format', 'json');
    expect(essence(JSON.parse(scanned.stdout).findings)).toEqual(expected);
    expect(JSON.parse(scanned.stdout).summary.unreadable).toBe(1);

    const { object } = findingsOf(writesOf(recent, 'any')).find(({ rule }) => rule === 'finalizer-overwritten');
    await ingest(
      logsEvent(
        recent.filter(({ objectRef }) => objectRef.namespace === object.namespace),
        { cluster: 'past' },
      ),
    );
    await stack.drain();
    const live = await stack.findings({ cluster: eks('past') });
    expect((await stack.cli('backfill', '--eks', 'past', '--since', '2h')).code).toBe(0);
    expect(await found(eks('past'))).toEqual(expected);
    expect(await stack.findings({ cluster: eks('past'), namespace: object.namespace })).toEqual(live);
  });

  test('HTTPS takes a webhook batch, and each token opens only its own routes', async () => {
    const path = '/v1/clusters/metal/events';
    const list = { kind: 'EventList', apiVersion: 'audit.k8s.io/v1', items: incidents };
    expect((await request('POST', path, API_TOKEN, list)).status).toBe(401);
    expect((await request('GET', '/v1/findings', INGEST_TOKEN)).status).toBe(401);
    expect((await request('POST', path, INGEST_TOKEN, gzipSync(JSON.stringify(list)))).status).toBe(200);
    expect((await request('PUT', '/v1/clusters/metal/watcher', INGEST_TOKEN, { kinds: [] })).status).toBe(204);
    await stack.drain();
    // A new instance knows the cluster from the table alone.
    await stack.functions.ingest.kill();
    expect((await request('POST', path, 'stale', list)).status).toBe(401);
    await stack.drain();
    expect(await found('metal')).toEqual(expectedOf(incidents, 'metal'));
    expect((await stack.get('/v1/coverage?cluster=metal')).items).toMatchObject([
      { events: incidents.length, watcher: {}, refused: { 'wrong-token': { count: 1 } } },
    ]);

    const [{ id }] = await stack.findings({ cluster: 'metal' });
    expect((await request('PATCH', `/v1/findings/${id}`, API_TOKEN, { status: 'resolved' })).status).toBe(200);
    const silence = { matchers: { cluster: 'metal' }, reason: 'known', expiresAt: new Date(Date.now() + 60_000) };
    expect((await request('POST', '/v1/silences', API_TOKEN, silence)).status).toBe(201);
    expect(await stack.findings({ cluster: 'metal', status: 'resolved' })).toMatchObject([
      { id, silencedBy: expect.any(String) },
    ]);
  });

  test("a cluster that is named by its ARN reaches ingest's routes", async () => {
    const cluster = 'arn:aws:eks:eu-west-1:111122223333:cluster/shop';
    const path = `/v1/clusters/${encodeURIComponent(cluster)}`;
    expect((await request('POST', `${path}/events`, INGEST_TOKEN, eventList(incidents))).status).toBe(200);
    expect((await request('PUT', `${path}/watcher`, INGEST_TOKEN, { kinds: [] })).status).toBe(204);
    await stack.drain();
    expect(await found(cluster)).toEqual(expectedOf(incidents, cluster));
  });

  test('a full batch of the Vector recipe fits Lambda, though as plain JSON it would not', async () => {
    const sink = parse(recipe('docs/connecting-clusters.md', 'sinks:')).sinks.patchwatch;
    // As AKS sends them, and as reads, which leave nothing to audit. Vector counts a text without its escapes.
    const messages = [...events, ...events].map((event) => ({
      message: JSON.stringify({
        records: [{ category: 'kube-audit', properties: { log: JSON.stringify({ ...event, verb: 'get' }) } }],
      }),
    }));
    const [batch] = inBatches(messages, { bytes: sink.batch.max_bytes, sizeOf: ({ message }) => message.length });
    const path = '/v1/clusters/aks/events';
    expect((await request('POST', path, INGEST_TOKEN, batch)).status).toBe(413);

    expect(sink.compression).toBe('gzip');
    const headers = { authorization: `Bearer ${INGEST_TOKEN}`, 'content-encoding': 'gzip', ...sink.request.headers };
    const answer = await fetch(stack.url + path, { method: 'POST', headers, body: gzipSync(JSON.stringify(batch)) });
    expect(await answer.json()).toMatchObject({ events: batch.length, unreadable: 0 });
  });

  test('with IAM authorisation the caller is whom the gateway vouches for, and a token is nothing', async () => {
    const { api } = stack.functions;
    const whoami = (authorizer) =>
      api.invoke(
        httpEvent({ method: 'GET', path: '/v1/whoami', headers: { authorization: `Bearer ${API_TOKEN}` }, authorizer }),
      );
    const restartWith = (PATCHWATCH_API_AUTH) => Object.assign(api.env, { PATCHWATCH_API_AUTH }) && api.kill();
    await restartWith('iam');
    const userArn = 'arn:aws:sts::123456789012:assumed-role/on-call/session';
    const [signed, unsigned] = [await whoami({ iam: { userArn } }), await whoami()];
    await restartWith('token');
    expect(JSON.parse(signed.body).name).toBe(userArn);
    expect(unsigned.statusCode).toBe(401);
  });

  test('a CRD of 1.5 MiB is ordinary', async () => {
    const description = randomBytes(560_000).toString('hex').padEnd(1_500_000, 'x');
    const bulky = (key, value) => (key === 'openAPIV3Schema' ? { ...value, description } : value);
    const some = JSON.parse(JSON.stringify(incidentEvents(['crd-drift']), bulky));
    for (const event of some) {
      expect((await request('POST', '/v1/clusters/bulky/events', INGEST_TOKEN, event)).status).toBe(200);
      await stack.drain();
      // A new instance holds no history, and has to read this one from S3.
      await stack.functions.analyze.kill();
    }
    expect(await found('bulky')).toEqual(expectedOf(some, 'bulky'));
    const puts = stack.calls
      .filter(({ operation }) => operation === 'PutObject')
      .map(({ url }) => url.pathname.split('/')[2]);
    expect(puts).toEqual(expect.arrayContaining(['records', 'items']));
  });
});

describe('no finding is lost and none is counted twice', () => {
  const isWrite = ({ caller, operation }) =>
    caller === 'analyze' && /^(Put|BatchWrite|TransactWrite|Send)/.test(operation);

  async function batchesFor(cluster, some = incidents) {
    const batches = [];
    for (const part of dealt(some, 2)) {
      await ingest(logsEvent(part, { cluster }));
      batches.push(await stack.takeRecords());
    }
    return batches;
  }

  test('through throttling, partial puts and unprocessed items', async () => {
    const seen = {};
    const broken = new Set();
    const throttled = json({ __type: 'ProvisionedThroughputExceededException' }, 400);
    stack.faults.push(async ({ caller, operation, input }, next) => {
      seen[operation] = (seen[operation] ?? 0) + 1;
      if (caller === 'testing' || seen[operation] % 2 === 0) return next();
      broken.add(operation);
      if (operation === 'BatchGetItem') return json({ Responses: {}, UnprocessedKeys: input.RequestItems });
      if (operation === 'BatchWriteItem') return json({ UnprocessedItems: input.RequestItems });
      if (operation === 'TransactWriteItems')
        return json(
          { __type: 'TransactionCanceledException', CancellationReasons: [{ Code: 'ThrottlingError' }] },
          400,
        );
      if (operation === 'PutItem') return throttled;
      if (operation !== 'PutRecords') return next();
      const { Records } = outputOf(await next({ ...input, Records: input.Records.slice(1) }));
      return json({
        FailedRecordCount: 1,
        Records: [{ ErrorCode: 'ProvisionedThroughputExceededException' }, ...Records],
      });
    });
    for (const batch of await batchesFor('throttled')) await stack.analyze(batch);
    stack.faults.length = 0;
    expect([...broken]).toEqual(
      expect.arrayContaining(['PutRecords', 'BatchGetItem', 'BatchWriteItem', 'PutItem', 'TransactWriteItems']),
    );
    expect(await found(eks('throttled'))).toEqual(expectedOf(incidents, eks('throttled')));
  });

  test('through a crash after any write', async () => {
    const incident = incidentEvents(['finalizer-overwritten']);
    let crashed = true;
    for (let survives = 1; crashed; survives++) {
      const cluster = `crash-${survives}`;
      const batches = await batchesFor(cluster, incident);
      let written = 0;
      crashed = false;
      stack.faults[0] = async (call, next) => {
        const reply = await next();
        if (!isWrite(call) || ++written !== survives) return reply;
        crashed = true;
        await stack.functions.analyze.kill();
        return reply;
      };
      for (const batch of batches) await stack.analyze(batch);
      expect(await found(eks(cluster)), cluster).toEqual(expectedOf(incident, eks(cluster)));
      if (!crashed) expect(survives).toBeGreaterThan(6);
    }
  });

  test('through two concurrent writers, and a batch that comes again', async () => {
    const batches = await batchesFor('raced');
    // Neither may write until both have read.
    let readers = 0;
    stack.faults.push(async (call, next) => {
      if (isWrite(call)) await until('both to have read', () => readers >= 2);
      const reply = await next();
      if (call.operation === 'BatchGetItem' && call.body.includes('history#')) readers += 1;
      return reply;
    });
    await Promise.all(batches.map((batch) => stack.analyze(batch)));
    expect(readers).toBeGreaterThan(2);
    const before = await stack.findings({ cluster: eks('raced') });
    expect(essence(before)).toEqual(expectedOf(incidents, eks('raced')));
    await stack.analyze(batches.flat());
    expect(await stack.findings({ cluster: eks('raced') })).toEqual(before);
  });

  test('when records are set aside, and replayed once the cause is mended', async () => {
    const [records] = await batchesFor(
      'aside',
      incidents.flatMap((event) => [event, event]),
    );
    const data = bucketOf(stack.ids.DataBucket);
    const pointer = Buffer.concat([Buffer.of(1), pack({ blob: 'records/missing' })]);
    await stack.analyze([kinesisRecord({ Data: pointer, SequenceNumber: '0' }), ...records.slice(1)], 1);
    // As Lambda keeps a CloudWatch delivery on which `ingest` kept failing.
    const failed = {
      requestContext: {
        functionArn: 'arn:aws:lambda:us-east-1:123456789012:function:patchwatch-dev-ingest:$LATEST',
        condition: 'RetriesExhausted',
      },
      requestPayload: logsEvent(incidents, { cluster: 'undelivered' }),
    };
    await bucketOf(stack.ids.SetAsideBucket).put('aws/lambda/async/patchwatch-dev-ingest/1', JSON.stringify(failed));
    expect(await health()).toMatchObject({ SetAside: 2 });
    expect((await stack.cli('replay', '--dry-run')).stdout.match(/^waiting/gm)).toHaveLength(2);

    expect(await stack.cli('replay')).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/^failed .*NoSuchKey.*\nreplayed /),
    });
    await data.put('records/missing', Buffer.from(records[0].kinesis.data, 'base64'));
    expect(await stack.cli('replay')).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^replayed .*analyze.*\n$/),
    });
    await stack.drain();
    for (const cluster of [eks('aside'), eks('undelivered')])
      expect(await found(cluster)).toEqual(expectedOf(incidents, cluster));
    expect((await stack.cli('replay')).stdout).toBe('Nothing is set aside.\n');
  });
});

describe('a fleet', () => {
  test("the corpus gives scan's findings, and another account's `prod` stays apart", async () => {
    for (const half of inBatches(events, { items: 1600 })) {
      for (const delivery of inBatches(half, { items: 100 })) await ingest(logsEvent(delivery));
      await stack.drain();
    }
    // A member account's deliveries come by a stream, from any region.
    const member = { account: '444455556666', region: 'eu-west-1' };
    const control = gzipSync(JSON.stringify({ messageType: 'CONTROL_MESSAGE', logEvents: [{ message: 'checking' }] }));
    await ingest({
      Records: [control, logsPayload(incidents, member), Buffer.from('damaged')].map((Data) => kinesisRecord({ Data })),
    });
    await stack.drain();

    const scanned = JSON.parse((await stack.cli('scan', corpusPath, '--cluster', PROD, '--format', 'json')).stdout);
    expect(scanned.findings.length).toBeGreaterThan(20);
    expect(await found(PROD)).toEqual(essence(scanned.findings));
    expect(await found('444455556666:eu-west-1:prod')).toEqual(expectedOf(incidents, '444455556666:eu-west-1:prod'));
    expect((await stack.get(`/v1/coverage?cluster=${PROD}`)).items).toMatchObject([
      { events: events.length, tooLate: 0 },
    ]);
    expect((await stack.get(`/v1/bugs?cluster=${PROD}`)).total).toBe(
      new Set(scanned.findings.map(({ bug }) => bug)).size,
    );
  });

  test('an expected cluster that is silent, and a channel that fails, are metrics', async () => {
    slack.intercept = () => ({ status: 404, body: 'no_service' });
    // Too little to wait for retries.
    stack.functions.notify.timeLeft = 31_000;
    const metrics = { SilentClusters: 1, SilentWatchers: 0, FailingChannels: 1 };
    expect(await health()).toMatchObject({ ...metrics, silentClusters: [eks('mute')] });
  });

  test('no Secret reaches the stream, the table, a bucket or a log', () => {
    const sent = stack.calls.filter(({ caller }) => caller !== 'testing');
    const packed = sent.flatMap(({ operation, body, url }) => {
      if (operation === 'PutObject' && /\/(items|writes)\//.test(url.pathname)) return [body];
      const encoded = [...body.toString().matchAll(/"(Data|B)":"([^"]+)"/g)];
      return encoded.map(([, field, data]) => Buffer.from(data, 'base64').subarray(field === 'Data' ? 1 : 0));
    });
    const texts = [
      ...packed.map(inflate),
      ...Object.values(stack.functions).map(({ log }) => log),
      JSON.stringify(slack.requests),
    ];
    expect(texts.some((text) => text.includes('"resource":"secrets"'))).toBe(true);
    expect([...secrets, 'shop.apps.example'].filter((secret) => texts.some((text) => text.includes(secret)))).toEqual(
      [],
    );
  });

  test('each role allows the calls that its function made, and little else', () => {
    expect(stack.denied).toEqual([]);
    // Lambda itself logs, polls and sets aside under the function's role.
    const byLambda = /^(logs:(Create|Put)|kinesis:(Describe|Get|List)|sqs:(Receive|Delete|Get))/;
    const unused = Object.entries(stack.roles).map(([name, statements]) => {
      const used = new Set(
        stack.calls
          .filter(({ caller }) => caller === name)
          .flatMap(needsOf)
          .map(({ action }) => action),
      );
      const granted = new Set(statements.flatMap(({ Action }) => Action));
      return [name, [...granted].filter((action) => !used.has(action) && !byLambda.test(action))];
    });
    // What remains is for failure destinations, outsize findings, a hundred findings on one object, and late writes.
    const largeItems = ['s3:GetObjectVersion', 's3:PutObject', 's3:DeleteObject'];
    expect(Object.fromEntries(unused)).toEqual({
      ingest: ['s3:ListBucket'],
      analyze: ['s3:ListBucket', 'dynamodb:ConditionCheckItem'],
      notify: largeItems,
      api: largeItems,
      // aws-upgrade.test.ts uses this one.
      redact: expect.any(Array),
      backfill: ['dynamodb:ConditionCheckItem', 'dynamodb:Query', 's3:GetObjectVersion', 's3:DeleteObject'],
    });
  });
});
