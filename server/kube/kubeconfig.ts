import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { isIPv6 } from 'node:net';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
// The package's index and its KubeConfig class load every generated API class, which costs 70 MB.
import { type Cluster, newClusters, newUsers, type User } from '@kubernetes/client-node/dist/config_types.js';
import { describeFileError } from '@/server/system-error';
import { UserError } from '@/server/user-error';
import { NoClusterError } from './errors';
import { type ExecConfig, type KubeconfigFile, readKubeconfigFile } from './kubeconfig-file';

export interface ConnectOptions {
  kubeconfig?: string;
  context?: string;
}

/** The library's user, and the fields that it drops or leaves untyped. */
export interface Account extends User {
  readonly tokenFile?: string;
  readonly exec?: ExecConfig;
  readonly authProvider?: { name: string };
}

/** One context, resolved. Every path in it is absolute. */
export interface ClusterAccess {
  context: string;
  cluster: Cluster;
  user: Account;
  impersonation: Record<string, string | string[]>;
  /** The cluster's settings for exec plugins. */
  execExtension?: unknown;
  podNamespace?: string;
  /** The context's, or else that of the pod that we run in, as for kubectl. */
  namespace?: string;
}

const ACCOUNT_FOLDER = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Mirrors client-go's tools/clientcmd/loader.go and client_config.go, without the fallback to localhost:8080. */
export async function loadClusterAccess(
  options: ConnectOptions,
  env: Record<string, string | undefined> = process.env,
  accountFolder = ACCOUNT_FOLDER,
): Promise<ClusterAccess> {
  const listed = env.KUBECONFIG ? env.KUBECONFIG.split(delimiter) : [join(env.HOME || homedir(), '.kube', 'config')];
  const paths = [...new Set((options.kubeconfig ? [options.kubeconfig] : listed).filter(Boolean))].map((path) =>
    resolve(path),
  );
  const files = (await Promise.all(paths.map(readKubeconfigFile))).filter((file) => file !== undefined);
  if (options.kubeconfig && files.length === 0) throw new UserError(`The kubeconfig ${paths[0]} does not exist.`);

  const context = options.context || files.find((file) => file['current-context'])?.['current-context'];
  if (context) {
    const access = resolveContext(files, context);
    return { ...access, namespace: access.namespace || (await inClusterAccess(env, accountFolder))?.podNamespace };
  }
  if (!options.kubeconfig) {
    const account = await inClusterAccess(env, accountFolder);
    if (account) return account;
  }
  if (files.some((file) => file.contexts.length > 0)) {
    throw new UserError(`The kubeconfig has no current context: choose one with --context${knownContexts(files)}.`);
  }
  const where = paths.join(', ') || 'KUBECONFIG';
  if (options.kubeconfig) throw new UserError(`The kubeconfig ${where} defines no context.`);
  throw new NoClusterError(
    `No cluster is configured (looked in ${where}): set KUBECONFIG or pass --kubeconfig with a kubeconfig file.`,
  );
}

function resolveContext(files: KubeconfigFile[], name: string): ClusterAccess {
  const context = firstNamed(files, (file) => file.contexts, name)?.context;
  if (!context) throw new UserError(`The kubeconfig has no context "${name}"${knownContexts(files)}.`);
  const undefinedEntry = (kind: string, entry = ''): UserError =>
    new UserError(`The context "${name}" names the ${kind} "${entry}", which the kubeconfig does not define.`);

  const clusterEntry = firstNamed(files, (file) => file.clusters, context.cluster);
  if (!clusterEntry) throw undefinedEntry('cluster', context.cluster);
  if (!clusterEntry.cluster.server) throw new UserError(`The cluster "${context.cluster}" has no server address.`);
  const [cluster] = newClusters([clusterEntry]);
  if (!cluster) throw undefinedEntry('cluster', context.cluster);
  cluster.caFile &&= resolve(clusterEntry.folder, cluster.caFile);
  if (cluster.skipTLSVerify && (cluster.caFile || cluster.caData)) {
    throw new UserError(
      `The cluster "${cluster.name}" sets both a certificate authority and insecure-skip-tls-verify: remove one.`,
    );
  }
  const access = {
    context: name,
    namespace: context.namespace,
    cluster,
    execExtension: clusterEntry.cluster.extensions.find((entry) => entry.name === 'client.authentication.k8s.io/exec')
      ?.extension,
  };

  const userEntry = firstNamed(files, (file) => file.users, context.user);
  if (userEntry) return { ...access, user: toAccount(userEntry), impersonation: impersonationHeaders(userEntry) };
  if (context.user && !cluster.server.startsWith('http:')) throw undefinedEntry('user', context.user);
  return { ...access, user: { name: '' }, impersonation: {} };
}

type UserEntry = KubeconfigFile['users'][number] & { folder: string };

function toAccount(entry: UserEntry): Account {
  const [user = { name: '' }] = newUsers([entry]);
  const { exec, tokenFile } = entry.user;
  const absolute = (path: string | undefined): string | undefined => path && resolve(entry.folder, path);
  // A bare command is looked up on PATH; one with a separator is relative to its kubeconfig.
  const command = /[/\\]/.test(exec?.command ?? '') ? absolute(exec?.command) : exec?.command;
  return {
    ...user,
    certFile: absolute(user.certFile),
    keyFile: absolute(user.keyFile),
    tokenFile: absolute(tokenFile),
    exec: exec ? { ...exec, command } : undefined,
  };
}

/** Mirrors client-go's transport/round_trippers.go. */
function impersonationHeaders({ name, user }: UserEntry): ClusterAccess['impersonation'] {
  const headers: ClusterAccess['impersonation'] = {};
  // Node writes header values as Latin-1, and Go reads them as UTF-8.
  const bytes = (value: string): string => Buffer.from(value).toString('latin1');
  if (user['as-uid']) headers['Impersonate-Uid'] = bytes(user['as-uid']);
  if (user['as-groups'].length > 0) headers['Impersonate-Group'] = user['as-groups'].map(bytes);
  for (const [key, values] of Object.entries(user['as-user-extra'] ?? {})) {
    headers[`Impersonate-Extra-${encodeURIComponent(key)}`] = values.map(bytes);
  }
  if (user.as) return { ...headers, 'Impersonate-User': bytes(user.as) };
  if (Object.keys(headers).length === 0) return headers;
  throw new UserError(`The user "${name}" impersonates a UID, groups or extras but sets no "as".`);
}

/** Among several files, the first to define a name gives the whole entry. */
function firstNamed<T extends { name?: string }>(
  files: KubeconfigFile[],
  entries: (file: KubeconfigFile) => T[],
  name: string | undefined,
): (T & { folder: string }) | undefined {
  for (const file of name ? files : []) {
    const entry = entries(file).find((candidate) => candidate.name === name);
    if (entry) return { ...entry, folder: dirname(file.path) };
  }
  return undefined;
}

function knownContexts(files: KubeconfigFile[]): string {
  const names = [...new Set(files.flatMap((file) => file.contexts.flatMap(({ name }) => name ?? [])))];
  if (names.length === 0) return '';
  return ` (it has ${names.slice(0, 8).join(', ')}${names.length > 8 ? ` and ${names.length - 8} more` : ''})`;
}

/** Mirrors InClusterConfig in client-go's rest/config.go. */
async function inClusterAccess(
  env: Record<string, string | undefined>,
  folder: string,
): Promise<ClusterAccess | undefined> {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  const tokenFile = join(folder, 'token');
  if (!host || !port || !existsSync(tokenFile)) return undefined;
  const name = 'in-cluster';
  const server = `https://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  return {
    context: name,
    cluster: { name, server, caFile: join(folder, 'ca.crt'), skipTLSVerify: false },
    user: { name, tokenFile },
    impersonation: {},
    podNamespace: (await readReferencedFile(join(folder, 'namespace'), 'namespace')).toString().trim(),
  };
}

export async function readReferencedFile(path: string, what: string): Promise<Buffer> {
  try {
    return await readFile(path);
  } catch (error) {
    // A key or token pasted where its file name belongs must not be echoed.
    const name = /-----BEGIN|LS0tLS1CRUdJT|eyJ[\w-]{16}/.test(path) ? '(its name looks like its content)' : path;
    throw new UserError(`Cannot read the ${what} file ${name}: ${describeFileError(error)}.`);
  }
}

/** A kubeconfig gives each certificate or key either inline, in base64, or as a file. */
export async function readPem(what: string, data?: string, file?: string): Promise<string | undefined> {
  if (data && file) throw new UserError(`The kubeconfig sets both ${what} and ${what}-data: remove one.`);
  if (file) return (await readReferencedFile(file, what)).toString();
  return data ? Buffer.from(data, 'base64').toString() : undefined;
}
