import { spawn } from 'node:child_process';
import { basename } from 'node:path';
import { isatty } from 'node:tty';
import { z } from 'zod';
import { describeFileError, errorCode } from '@/server/system-error';
import { UserError } from '@/server/user-error';
import type { Credential, CredentialSource } from './credentials';
import { CredentialError, clause } from './errors';
import type { ClusterAccess } from './kubeconfig';
import type { ExecConfig } from './kubeconfig-file';

const API_VERSIONS = ['client.authentication.k8s.io/v1', 'client.authentication.k8s.io/v1beta1'];
/** Long enough to finish a sign-in in the browser. */
const TIMEOUT_MS = 90_000;
const MAX_OUTPUT_LENGTH = 2 ** 20;

const outputSchema = z.object({
  apiVersion: z.string(),
  status: z.object({
    token: z.string().nullish(),
    clientCertificateData: z.string().nullish(),
    clientKeyData: z.string().nullish(),
    expirationTimestamp: z.iso.datetime({ offset: true }).nullish(),
  }),
});

/**
 * Mirrors client-go's plugin/pkg/client/auth/exec/exec.go. The library's ExecAuth has no timeout, cannot be
 * stopped and does not pass KUBERNETES_EXEC_INFO.
 */
export function execPlugin(
  exec: ExecConfig,
  access: ClusterAccess,
  ca: string | undefined,
  timeoutMs = TIMEOUT_MS,
): CredentialSource {
  const { command, apiVersion = '' } = exec;
  const owner = `The exec plugin of user "${access.user.name}"`;
  if (!command) throw new UserError(`${owner} has no command.`);
  if (!API_VERSIONS.includes(apiVersion))
    throw new UserError(`${owner} needs apiVersion ${API_VERSIONS.join(' or ')}.`);
  const interactive = exec.interactiveMode !== 'Never' && isatty(0);
  if (exec.interactiveMode === 'Always' && !interactive) throw new UserError(`${owner} needs a terminal.`);

  const cluster = {
    server: access.cluster.server,
    'tls-server-name': access.cluster.tlsServerName,
    'insecure-skip-tls-verify': access.cluster.skipTLSVerify || undefined,
    'certificate-authority-data': ca && Buffer.from(ca).toString('base64'),
    'proxy-url': access.cluster.proxyUrl,
    config: access.execExtension ?? null,
  };
  const spec = { interactive, cluster: exec.provideClusterInfo ? cluster : undefined };
  const env = {
    ...process.env,
    ...Object.fromEntries(exec.env.map(({ name, value }) => [name, value ?? ''])),
    KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
  };
  const name = `The credential plugin "${basename(command)}"`;

  const run = (signal: AbortSignal): Promise<string> =>
    new Promise((resolve, reject) => {
      const child = spawn(command, exec.args, {
        env,
        signal,
        killSignal: 'SIGKILL',
        stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'pipe'],
      });
      let output = '';
      let complaint = '';
      const finish = (problem?: string): void => {
        clearTimeout(timer);
        child.kill('SIGKILL');
        child.stdout.destroy();
        child.stderr.destroy();
        if (problem) reject(new CredentialError(`${name} ${problem}.`));
        else resolve(output);
      };
      const timer = setTimeout(() => finish(`did not finish in ${timeoutMs / 1000} s${said(complaint)}`), timeoutMs);
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        output += text;
        if (output.length > MAX_OUTPUT_LENGTH) finish('printed more than 1 MiB');
      });
      child.stderr.setEncoding('utf8').on('data', (text: string) => {
        complaint = (complaint + text).slice(-8192);
        if (interactive) process.stderr.write(text);
      });
      child.on('error', (error) => {
        if (errorCode(error) !== 'ENOENT') finish(`could not be run: ${describeFileError(error)}`);
        else finish(`is not installed${exec.installHint ? `: ${clause(exec.installHint)}` : ' or not on PATH'}`);
      });
      child.on('close', (code, killedBy) => {
        finish(code === 0 ? undefined : `failed with ${killedBy ?? `exit code ${code}`}${said(complaint)}`);
      });
    });

  return { name, costly: true, load: async (signal) => parseOutput(await run(signal), apiVersion, name) };
}

/** The end of what a plugin wrote to stderr, without anything long and unbroken enough to be a credential. */
function said(stderr: string): string {
  const text = clause(stderr.replace(/[\w+/=.~-]{40,}/g, '…').slice(-300));
  return text && `: ${text}`;
}

function parseOutput(output: string, apiVersion: string, name: string): Credential {
  let parsed: z.output<typeof outputSchema>;
  try {
    parsed = outputSchema.parse(JSON.parse(output));
  } catch {
    throw new CredentialError(`${name} did not print an ExecCredential in JSON.`);
  }
  if (parsed.apiVersion !== apiVersion) {
    throw new CredentialError(`${name} answered in another apiVersion than the kubeconfig's ${apiVersion}.`);
  }
  const { token, clientCertificateData: cert, clientKeyData: key, expirationTimestamp } = parsed.status;
  if (!token && !cert) throw new CredentialError(`${name} gave neither a token nor a client certificate.`);
  return {
    authorization: token ? `Bearer ${token.trim()}` : undefined,
    cert: cert || undefined,
    key: key || undefined,
    expiresAt: expirationTimestamp ? Date.parse(expirationTimestamp) : Number.POSITIVE_INFINITY,
  };
}
