import { createReadStream } from 'node:fs';
import { parseAllDocuments } from 'yaml';
import { z } from 'zod';
import { readAtMost } from '@/server/read-at-most';
import { describeFileError, errorCode } from '@/server/system-error';
import { UserError } from '@/server/user-error';

/** Room for about a thousand clusters with embedded certificates. */
const MAX_FILE_BYTES = 8 * 2 ** 20;

// Go reads null and an absent field alike, as the type's zero value.
const string = z
  .string()
  .nullish()
  .transform((value) => value || undefined);
// kubectl reads YAML 1.1, where yes and on are true.
const flag = z.union([z.boolean(), z.stringbool()]).nullish().transform(Boolean);
const list = <T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const section = <T extends z.ZodRawShape>(shape: T): z.ZodType<z.output<z.ZodObject<T>>> =>
  z.preprocess((value) => value ?? {}, z.object(shape));

// The fields of client-go's tools/clientcmd/api/v1/types.go that bear on a connection.
const clusterSchema = section({
  server: string,
  'tls-server-name': string,
  'insecure-skip-tls-verify': flag,
  'certificate-authority': string,
  'certificate-authority-data': string,
  'proxy-url': string,
  extensions: list(z.object({ name: string, extension: z.unknown().optional() })),
});
const execSchema = z.object({
  command: string,
  args: list(z.string()),
  env: list(z.object({ name: z.string(), value: string })),
  apiVersion: string,
  installHint: string,
  provideClusterInfo: flag,
  interactiveMode: string,
});
const userSchema = section({
  'client-certificate': string,
  'client-certificate-data': string,
  'client-key': string,
  'client-key-data': string,
  token: string,
  tokenFile: string,
  username: string,
  password: string,
  as: string,
  'as-uid': string,
  'as-groups': list(z.string()),
  'as-user-extra': z.record(z.string(), list(z.string())).nullish(),
  'auth-provider': z.object({ name: z.string(), config: z.record(z.string(), string).nullish() }).nullish(),
  exec: execSchema.nullish(),
});
const fileSchema = section({
  'current-context': string,
  clusters: list(z.object({ name: string, cluster: clusterSchema })),
  users: list(z.object({ name: string, user: userSchema })),
  contexts: list(z.object({ name: string, context: section({ cluster: string, user: string, namespace: string }) })),
});

export type ExecConfig = z.output<typeof execSchema>;
export type KubeconfigFile = z.output<typeof fileSchema> & { path: string };

/** Undefined when there is no such file. */
export async function readKubeconfigFile(path: string): Promise<KubeconfigFile | undefined> {
  let bytes: Buffer | undefined;
  try {
    bytes = await readAtMost(createReadStream(path), MAX_FILE_BYTES);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw new UserError(`Cannot read the kubeconfig ${path}: ${describeFileError(error)}.`);
  }
  if (!bytes) throw new UserError(`The kubeconfig ${path} is larger than 8 MiB.`);
  return parseKubeconfig(new TextDecoder().decode(bytes), path);
}

export function parseKubeconfig(source: string, path: string): KubeconfigFile {
  const parsed = fileSchema.safeParse(parseYaml(source, path));
  if (!parsed.success) {
    const field = z.core.toDotPath(parsed.error.issues[0]?.path ?? []);
    throw new UserError(
      field ? `In the kubeconfig ${path}, ${field} has the wrong type.` : `The file ${path} is not a kubeconfig.`,
    );
  }
  for (const kind of ['clusters', 'users', 'contexts'] as const) {
    const names = new Set<string | undefined>();
    for (const { name } of parsed.data[kind]) {
      if (names.has(name)) throw new UserError(`The kubeconfig ${path} has two ${kind} named "${name ?? ''}".`);
      names.add(name);
    }
  }
  return { ...parsed.data, path };
}

/** The parser's own messages quote the source, which holds credentials, so only a position is passed on. */
function parseYaml(source: string, path: string): unknown {
  if (source.includes('\0')) throw new UserError(`The kubeconfig ${path} is not UTF-8 text: save it as UTF-8.`);
  let position = '';
  try {
    const [document] = parseAllDocuments(source, { merge: true, uniqueKeys: false, logLevel: 'silent' });
    const [error] = document?.errors ?? [];
    if (!error) return document?.toJS();
    if (error.linePos) position = ` at line ${error.linePos[0].line}, column ${error.linePos[0].col}`;
  } catch {
    position = ': an alias or a merge key cannot be expanded';
  }
  throw new UserError(`The kubeconfig ${path} is not valid YAML${position}.`);
}
