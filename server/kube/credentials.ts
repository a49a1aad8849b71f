import { createSecureContext } from 'node:tls';
import { UserError } from '@/server/user-error';
import { abortable } from './abort';
import { CredentialError, isTimeout } from './errors';
import { execPlugin } from './exec-plugin';
import { type Account, type ClusterAccess, readPem, readReferencedFile } from './kubeconfig';

export interface Credential {
  authorization?: string;
  cert?: string;
  key?: string;
  expiresAt: number;
}

export interface CredentialSource {
  /** The subject of a sentence. */
  name: string;
  /** Loading starts a program or makes a request, so it must wait until it is needed and not be done in a loop. */
  costly: boolean;
  load(signal: AbortSignal): Promise<Credential>;
}

/** How often client-go rereads a token file (transport/token_source.go). */
const REREAD_MS = 60_000;
const MAX_PAUSE_MS = 30_000;

export function credentialSource(access: ClusterAccess, ca: string | undefined): CredentialSource {
  const { user } = access;
  // As in client-go, anything written in the kubeconfig wins over a plugin.
  const written = user.token || user.tokenFile || user.username || user.certData || user.certFile;
  if (user.exec && !written) return execPlugin(user.exec, access, ca);
  if (user.authProvider) return oidcProvider(user);
  return {
    name: `The user "${user.name}"`,
    costly: false,
    load: async () => ({
      authorization: await readAuthorization(user),
      cert: await readPem('client-certificate', user.certData, user.certFile),
      key: await readPem('client-key', user.keyData, user.keyFile),
      expiresAt: Date.now() + REREAD_MS,
    }),
  };
}

async function readAuthorization(user: Account): Promise<string | undefined> {
  let token = user.token;
  if (user.tokenFile) {
    try {
      token = (await readReferencedFile(user.tokenFile, 'token')).toString().trim() || token;
    } catch (error) {
      if (!token) throw error;
    }
    if (!token) throw new CredentialError(`The token file ${user.tokenFile} is empty.`);
  }
  if (token) return `Bearer ${token.trim()}`;
  return user.username
    ? `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`
    : undefined;
}

/** The one auth-provider that kubectl still has. */
function oidcProvider(user: Account): CredentialSource {
  if (user.authProvider?.name !== 'oidc') {
    throw new UserError(
      `The user "${user.name}" has the auth-provider "${user.authProvider?.name}", which kubectl has dropped: use its exec plugin.`,
    );
  }
  const name = `The OIDC provider of user "${user.name}"`;
  const load = async (): Promise<Credential> => {
    const { OpenIDConnectAuth } = await import('@kubernetes/client-node/dist/oidc_auth.js');
    const headers: Record<string, string> = {};
    const failure = new CredentialError(`${name} gave no valid token: sign in again.`);
    await new OpenIDConnectAuth().applyAuthentication(user, { headers }).catch(() => Promise.reject(failure));
    if (!headers.Authorization) throw failure;
    return { authorization: headers.Authorization, expiresAt: Date.now() + REREAD_MS };
  };
  return { name, costly: true, load };
}

/** Keeps one credential for all requests, and shares one load among all that wait for the next. */
export class Credentials {
  private latest: Promise<Credential> | undefined;
  private loaded: Credential | undefined;
  private loading = false;
  private stale = false;
  private loadedAt = Number.NEGATIVE_INFINITY;
  private pauseMs = 0;

  constructor(
    private readonly source: CredentialSource,
    private readonly closed: AbortSignal,
  ) {}

  async get(signal: AbortSignal): Promise<Credential> {
    const due = this.stale || Date.now() >= (this.loaded?.expiresAt ?? 0);
    const rested = performance.now() - this.loadedAt >= this.pauseMs;
    if (!this.latest || (due && rested && !this.loading)) this.latest = this.load();
    try {
      return await abortable(this.latest, signal);
    } catch (error) {
      throw isTimeout(error) && this.source.costly
        ? new CredentialError(`${this.source.name} has not answered yet.`)
        : error;
    }
  }

  /** Called after a 401. A late one, for a credential that is already replaced, changes nothing. */
  reject(credential: Credential): void {
    if (credential === this.loaded) this.stale = true;
  }

  private async load(): Promise<Credential> {
    this.loading = true;
    this.loaded = undefined;
    // A plugin that keeps failing, or whose tokens keep being rejected, is run less and less often.
    const again = performance.now() - this.loadedAt < 2 * MAX_PAUSE_MS;
    if (this.source.costly) this.pauseMs = again ? Math.min(Math.max(2 * this.pauseMs, 1000), MAX_PAUSE_MS) : 0;
    try {
      this.loaded = this.checked(await this.source.load(this.closed));
      return this.loaded;
    } finally {
      this.loading = false;
      this.stale = false;
      this.loadedAt = performance.now();
    }
  }

  private checked(credential: Credential): Credential {
    const { authorization = '', cert, key } = credential;
    const problem = (text: string): CredentialError => new CredentialError(`${this.source.name} has ${text}.`);
    if (/[^ -~]/.test(authorization)) throw problem('a token with a line break or another character that no token has');
    if (!cert) return { ...credential, key: undefined };
    if (!key) throw problem('a client certificate without its key');
    try {
      createSecureContext({ cert, key });
    } catch {
      throw problem('a client certificate and key that are not a matching pair in PEM');
    }
    return credential;
  }
}
