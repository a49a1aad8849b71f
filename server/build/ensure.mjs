// Installs and builds whatever is missing or out of date, for `npm start`, `npm pack` and an install from git.
// It runs before any dependency is there.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

// npm also runs `prepare` after installing a checkout's own dependencies, where a build would be one too many.
const { npm_command: command, npm_config_global: global, npm_config_local_prefix: project } = process.env;
if (/^(ci|install)/.test(command) && !global && project === process.cwd()) process.exit();

// npm prepares a git URL's clone with --global too, which leaves a link to the clone, and then deletes the clone.
if (global && process.env._PACOTE_NO_PREPARE_) {
  console.error('npm cannot install from git with --global. Run this instead: npm install --global "$(npm pack URL)"');
  process.exit(1);
}

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(...args) {
  // The npm that runs this passes on its own settings, such as --global.
  const words = [process.env.npm_execpath, ...args, '--no-global', '--no-dry-run', `--prefix=${process.cwd()}`];
  const { status } = spawnSync(process.execPath, words, { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified('package-lock.json') > modified('node_modules/.package-lock.json')) npm('ci', '--include=dev');

const sources = ['app', 'components', 'lib', 'server'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
);
const builtAt = Math.min(modified('dist/hookline.js'), modified('.next/BUILD_ID'));
if (
  [
    ...sources,
    'docs/findings.md',
    'next.config.ts',
    'instrumentation-client.ts',
    'package.json',
    'package-lock.json',
  ].some((path) => modified(path) > builtAt)
)
  npm('run', 'build');
