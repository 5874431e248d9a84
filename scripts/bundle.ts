// Bundles the command line, the library and their worker threads into dist/.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json' with { type: 'json' };

/** Loading zod's hundred files would be most of a thread's start. What extends zod has to share its copy. */
const INLINED = ['zod', '@hono/zod-openapi', 'comlink'];

const shared = {
  outdir: 'dist',
  bundle: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  logLevel: 'warning',
} satisfies BuildOptions;

const program = {
  ...shared,
  external: Object.keys(manifest.dependencies).filter((name) => !INLINED.includes(name)),
  mainFields: ['module', 'main'],
  minifyWhitespace: true,
  // A stack trace keeps its names, and lines that an editor can show.
  lineLimit: 160,
  metafile: true,
} satisfies BuildOptions;

function licenceOf(folder: string): string {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  const { name, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return `${name} (${license})\n\n${file ? readFileSync(join(folder, file), 'utf8') : ''}`;
}

await import('./build-page.ts');
// The library uses the zod of the program that imports it.
await build({ ...shared, entryPoints: { index: 'lib/index.ts' }, packages: 'external' });
// In one file, it starts sooner.
await build({ ...program, entryPoints: { 'scan-worker': 'lib/scan/worker.ts' } });
const { metafile } = await build({
  ...program,
  entryPoints: {
    cli: 'lib/cli/main.ts',
    'audit-worker': 'lib/serve/audit-worker.ts',
    'tally-worker': 'lib/serve/tally-worker.ts',
  },
  splitting: true,
});
const folders = Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
writeFileSync('dist/LICENSES.txt', [...new Set(folders)].sort().map(licenceOf).join('\n\n'));
