import { execFile } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

export const NODE_IP = '198.51.100.10';
export const NODE_IMAGE = 'lab.local/node:1';
/** Hookline runs in a group of its own, so that a firewall can tell it from the API server. */
export const HOOKLINE_GID = 7380;

/** A path in the running lab's own folder. It throws outside a lab, so that no test can touch a real cluster or host. */
export function statePath(...parts: string[]): string {
  const state = process.env.CLUSTER_STATE;
  if (!state) throw new Error('This needs the lab: put e2e/lab/with-cluster before the command.');
  return join(state, ...parts);
}

async function run(program: string, ...args: string[]): Promise<string> {
  const env = { ...process.env, KUBECONFIG: statePath('admin.conf') };
  return (await promisify(execFile)(program, args, { env, maxBuffer: 2 ** 26 })).stdout;
}

export function kubectl(...args: string[]): Promise<string> {
  return run('kubectl', ...args);
}

/** What kube-proxy has written so far. */
export function serviceRules(): Promise<string> {
  return run('iptables', '-w', '-t', 'nat', '-S');
}

export class ApiServer {
  constructor(readonly port: number) {}

  get url(): string {
    return `https://127.0.0.1:${this.port}`;
  }

  /** Returns once it is ready. */
  start(): Promise<void> {
    return this.control('start');
  }

  /** Kills it: connections are reset, and new ones refused. */
  stop(): Promise<void> {
    return this.control('stop');
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Freezes it: connections stay open and silent. */
  pause(): Promise<void> {
    return this.control('pause');
  }

  resume(): Promise<void> {
    return this.control('resume');
  }

  private async control(action: string): Promise<void> {
    await run(join(import.meta.dirname, 'apiserver'), action, String(this.port));
  }
}

export const apiServer = new ApiServer(6443);
/** On the same etcd. It runs only between a test's `start()` and `stop()`. */
export const secondApiServer = new ApiServer(6444);

/** Gives an address a name, for the API server and Hookline alike. Go rereads the file within 5 s. */
export function addHost(name: string, address: string): void {
  appendFileSync(statePath('hosts'), `${address} ${name}\n`);
}

export async function importImage(archive: string): Promise<void> {
  await run('ctr', '-n', 'k8s.io', 'images', 'import', archive);
}

/** Another name for the Node image, for a rollout that changes the image. */
export async function tagImage(name: string): Promise<string> {
  await run('ctr', '-n', 'k8s.io', 'images', 'tag', '--force', NODE_IMAGE, name);
  return name;
}

/**
 * Drops packets to an address: all from the node, the API server's included, or as a NetworkPolicy might, only
 * Hookline's, or as a cloud's firewall might, all but Hookline's. Returns the way to undo that.
 */
export async function firewall(
  address: string,
  from: 'node' | 'hookline' | 'all but hookline' = 'node',
): Promise<() => Promise<void>> {
  const owner =
    from === 'node' ? [] : ['-m', 'owner', ...(from === 'hookline' ? [] : ['!']), '--gid-owner', String(HOOKLINE_GID)];
  const rule = ['OUTPUT', '-d', address, ...owner, '-j', 'DROP'];
  await run('iptables', '-w', '-I', ...rule);
  return async () => void (await run('iptables', '-w', '-D', ...rule));
}

let addressesUsed = 0;

/** An address that this process may listen on and an EndpointSlice may hold. Processes start at different places. */
export function localAddress(family: 'IPv4' | 'IPv6' = 'IPv4'): string {
  const index = addressesUsed++;
  const [high, low] = [(process.pid + Math.floor(index / 250)) % 256, (index % 250) + 1];
  return family === 'IPv4' ? `10.245.${high}.${low}` : `fd00:245::${high + 1}:${low}`;
}
