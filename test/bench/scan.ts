// scan beside the parse-only baseline and jq, in turn in one run: `npm run bench -- scan`.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { amplified, readHeavy, shuffled } from './scan-logs.ts';
import { rounded, run, runParseOnly, runScan, saveLog } from './scan-measure.ts';

const COPIES = Number(process.env.BENCH_COPIES ?? 40);
/** By the log's size. A short run is at the mercy of the host's load, so it is repeated more. */
const ROUNDS = { 1: 9, 10: 3 };

const LOGS = {
  'write-heavy': amplified,
  'write-heavy, shuffled': (copies) => amplified(copies, shuffled),
  'read-heavy': readHeavy,
};

const installedJq = fileURLToPath(new URL('../../.servers/bin/jq', import.meta.url));
const jq = [installedJq, 'jq'].find((program) => spawnSync(program, ['--version']).status === 0);
if (!jq) console.log('jq is not installed, so its column is empty. scripts/install-servers.sh installs it.');

const median = (rounds, measure) => rounded(rounds.map(measure).sort((a, b) => a - b)[rounds.length >> 1]);

const rows = {};
for (const [name, lines] of Object.entries(LOGS)) {
  for (const times of [1, 10]) {
    console.error(`${name}, ${times}x`);
    const { file, megabytes } = await saveLog(lines(COPIES * times));
    const rounds = Array.from({ length: ROUNDS[times] }, () => ({
      baseline: runParseOnly(file),
      scan: runScan(file),
      jq: jq && run(jq, ['-c', 'select(.verb == "patch") | .auditID', file]),
    }));
    rows[`${name}, ${times}x`] = {
      MB: Math.round(megabytes),
      'baseline s': median(rounds, ({ baseline }) => baseline.seconds),
      'scan s': median(rounds, ({ scan }) => scan.seconds),
      'scan/baseline': median(rounds, ({ scan, baseline }) => scan.seconds / baseline.seconds),
      'jq/baseline': jq && median(rounds, (round) => round.jq.seconds / round.baseline.seconds),
      'scan CPU s': median(rounds, ({ scan }) => scan.cpuSeconds),
      'scan s/GB': median(rounds, ({ scan }) => (scan.seconds / megabytes) * 1000),
      'peak MiB': Math.max(...rounds.map(({ scan }) => scan.peakMiB)),
      findings: JSON.parse(rounds[0].scan.stdout).findings.length,
    };
  }
}
console.log(`The median of ${ROUNDS[1]} rounds at 1x and ${ROUNDS[10]} at 10x. jq only selects the patches.`);
console.table(rows);
