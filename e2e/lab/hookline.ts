import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { HOOKLINE_GID, statePath } from './cluster';
import { eventually } from './eventually';

/** Benchmarks name an installed package, and the Node to run it. */
const NODE = process.env.LAB_NODE ?? process.execPath;
const PROGRAM = process.env.LAB_PROGRAM ?? join(import.meta.dirname, '../../dist/hookline.js');

export interface Options {
  env?: Record<string, string | undefined>;
  input?: string;
  /** An installed executable to run instead, from a folder outside the checkout. */
  program?: string;
}

export interface Finished {
  /** Null if a signal ended it. */
  code: number | null;
  stdout: string;
  stderr: string;
}

export interface Running {
  process: ChildProcess;
  /** What it has printed so far. */
  output: { stdout: string; stderr: string };
  finished: Promise<Finished>;
  stop(signal?: NodeJS.Signals): Promise<Finished>;
}

export interface Served extends Running {
  url: string;
  port: number;
  dataDir: string;
  json<T>(path: string): Promise<T>;
}

/** Starts the built program, on the lab's cluster. */
export function startHookline(args: string[], { env, input, program }: Options = {}): Running {
  const child = spawn(program ?? NODE, program ? args : [PROGRAM, ...args], {
    cwd: program && statePath(),
    gid: HOOKLINE_GID,
    env: { ...process.env, NODE_ENV: 'production', KUBECONFIG: statePath('admin.conf'), ...env },
  });
  child.stdin.on('error', () => child.stdin.destroy()).end(input);
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (chunk) => {
      output[stream] += chunk;
    });
  }
  const finished = once(child, 'close').then(([code]) => ({ code, ...output }));
  const stop = (signal?: NodeJS.Signals): Promise<Finished> => {
    child.kill(signal);
    return finished;
  };
  return { process: child, output, finished, stop };
}

export function runHookline(args: string[], options?: Options): Promise<Finished> {
  return startHookline(args, options).finished;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Starts the dashboard and waits for /readyz. Give the `port` and `dataDir` of a stopped one to restart it. */
export async function serveHookline(
  args: string[] = [],
  options: Options & { port?: number; dataDir?: string } = {},
): Promise<Served> {
  const { port = await freePort(), dataDir = mkdtempSync(statePath('data-')) } = options;
  const url = `http://127.0.0.1:${port}`;
  const running = startHookline(['serve', '--port', String(port), '--data-dir', dataDir, ...args], options);
  const exited = (): boolean => running.process.exitCode !== null || running.process.signalCode !== null;
  try {
    await eventually(async () => exited() || (await fetch(`${url}/readyz`)).ok);
    if (exited()) throw new Error('It exited.');
  } catch (cause) {
    throw new Error(`hookline serve did not become ready: ${(await running.stop('SIGKILL')).stderr}`, { cause });
  }
  async function json<T>(path: string): Promise<T> {
    const response = await fetch(url + path);
    if (!response.ok) throw new Error(`GET ${path}: HTTP ${response.status}: ${await response.text()}`);
    return (await response.json()) as T;
  }
  return { ...running, url, port, dataDir, json };
}
