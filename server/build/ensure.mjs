// Installs and builds whatever is missing or out of date. It runs before any dependency is there.
import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const modified = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(...args) {
  const { status } = spawnSync(process.execPath, [process.env.npm_execpath, ...args], { stdio: ['ignore', 2, 2] });
  if (status !== 0) process.exit(status ?? 1);
}

if (modified('package-lock.json') > modified('node_modules/.package-lock.json')) npm('ci', '--include=dev');

const sources = ['app', 'components', 'lib', 'server'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => join(folder, name)),
);
const builtAt = Math.min(modified('dist/hookline.js'), modified('.next/BUILD_ID'));
if ([...sources, 'next.config.ts', 'package-lock.json'].some((path) => modified(path) > builtAt)) npm('run', 'build');
