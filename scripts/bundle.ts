// Bundles the command line, the library and their worker threads into dist/.
import { build } from 'esbuild';

await import('./build-page.ts');
await build({
  entryPoints: {
    cli: 'lib/cli/main.ts',
    index: 'lib/index.ts',
    'scan-worker': 'lib/scan/worker.ts',
    'audit-worker': 'lib/serve/audit-worker.ts',
    'tally-worker': 'lib/serve/tally-worker.ts',
  },
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  packages: 'external',
  logLevel: 'warning',
});
