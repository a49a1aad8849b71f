import { X509Certificate } from 'node:crypto';
import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext, type SecureContextOptions } from 'node:tls';
import { errorCode } from '@/server/system-error';
import { UserError } from '@/server/user-error';
import { type Credential, Credentials, credentialSource } from './credentials';
import { ApiError } from './errors';
import { type ClusterAccess, readPem } from './kubeconfig';
import { bareHost, chooseProxy } from './proxy';

/** What one try at a request or a WebSocket needs. */
export interface Route {
  agent: http.Agent;
  headers: http.OutgoingHttpHeaders;
  /** Call with the request, so that a dead pooled socket can be told from a dead server. */
  track(request: http.ClientRequest): void;
}

type AgentFactory = (options: https.AgentOptions) => http.Agent;

/** Below the minute after which common load balancers silently forget a connection. */
const POOL_IDLE_MS = 30_000;
const TCP_KEEP_ALIVE_MS = 15_000;

/** The sockets to the API server, and the credentials that go over them. */
export class Transport {
  private pool: { agent: http.Agent; cert: string | undefined } | undefined;
  private readonly retired = new Set<http.Agent>();

  private constructor(
    readonly url: URL,
    readonly proxy: URL | undefined,
    private readonly access: ClusterAccess,
    private readonly ca: string | undefined,
    private readonly newAgent: AgentFactory,
    private readonly credentials: Credentials,
    private readonly lifetime: AbortController,
  ) {}

  static async open(access: ClusterAccess): Promise<Transport> {
    const url = serverUrl(access);
    const proxy = chooseProxy(url, access.cluster.proxyUrl, process.env);
    const ca = await readAuthority(access);
    // Like kubectl, send no credentials in clear text.
    const source = credentialSource(url.protocol === 'https:' ? access : { ...access, user: { name: '' } }, ca);
    const lifetime = new AbortController();
    const credentials = new Credentials(source, lifetime.signal);
    if (!source.costly) await credentials.get(lifetime.signal);
    return new Transport(url, proxy, access, ca, await agentFactory(url, proxy), credentials, lifetime);
  }

  /** The server's address with its path prefix, and without any password. */
  get server(): string {
    return this.url.origin + this.url.pathname.replace(/\/+$/, '');
  }

  /**
   * Runs `attempt`, and again if a pooled socket proved dead or if a 401 led to a new credential. `attempt`
   * reports a 401 by throwing an ApiError, or by a result for which `rejected` holds.
   */
  async send<T>(
    options: { signal: AbortSignal; idempotent: boolean; rejected?(result: T): boolean; discard?(result: T): void },
    attempt: (route: Route) => Promise<T>,
  ): Promise<T> {
    let credential = await this.credentials.get(options.signal);
    let mayRedial = options.idempotent;
    let mayRenew = true;
    const renewed = async (): Promise<boolean> => {
      const old = credential;
      this.credentials.reject(old);
      if (!mayRenew) return false;
      mayRenew = false;
      credential = await this.credentials.get(options.signal);
      return credential.authorization !== old.authorization || credential.cert !== old.cert;
    };
    for (;;) {
      this.lifetime.signal.throwIfAborted();
      options.signal.throwIfAborted();
      let request: http.ClientRequest | undefined;
      const track = (sent: http.ClientRequest): void => {
        request = sent.once('socket', (socket) => socket.setKeepAlive(true, TCP_KEEP_ALIVE_MS));
      };
      let result: T;
      try {
        result = await attempt({ agent: this.agentFor(credential), headers: this.headersFor(credential), track });
      } catch (error) {
        if (error instanceof ApiError && error.status === 401 && (await renewed())) continue;
        if (!mayRedial || !request?.reusedSocket || !['ECONNRESET', 'EPIPE'].includes(errorCode(error))) throw error;
        mayRedial = false;
        this.dropIdleSockets();
        continue;
      }
      if (!options.rejected?.(result)) return result;
      let keep = false;
      try {
        keep = !(await renewed());
        if (keep) return result;
      } finally {
        if (!keep) options.discard?.(result);
      }
    }
  }

  dropIdleSockets(): void {
    for (const socket of Object.values(this.pool?.agent.freeSockets ?? {}).flat()) socket?.destroy();
  }

  close(): void {
    this.lifetime.abort();
    for (const agent of [this.pool?.agent, ...this.retired]) agent?.destroy();
  }

  private headersFor({ authorization }: Credential): http.OutgoingHttpHeaders {
    return { 'user-agent': 'hookline', ...this.access.impersonation, ...(authorization && { authorization }) };
  }

  /** A client certificate belongs to a socket, so a new one needs a new pool. Requests under way may finish. */
  private agentFor({ cert, key }: Credential): http.Agent {
    if (this.pool && this.pool.cert === cert) return this.pool.agent;
    for (const agent of this.retired) if (Object.keys(agent.sockets).length === 0) this.retired.delete(agent);
    if (this.pool) {
      this.dropIdleSockets();
      this.pool.agent.maxFreeSockets = 0;
      this.retired.add(this.pool.agent);
    }
    const { tlsServerName, skipTLSVerify } = this.access.cluster;
    const name = tlsServerName ?? bareHost(this.url);
    // Go takes any certificate in the bundle as an anchor, self-signed or not.
    const trust: SecureContextOptions = { ca: this.ca, cert, key, allowPartialTrustChain: true };
    const agent = this.newAgent({
      keepAlive: true,
      maxFreeSockets: 16,
      timeout: POOL_IDLE_MS,
      secureContext: createSecureContext(trust),
      rejectUnauthorized: !skipTLSVerify,
      servername: isIP(name) ? '' : name,
      checkServerIdentity: (_host, certificate) => checkServerIdentity(name, certificate),
    });
    this.pool = { agent, cert };
    return agent;
  }
}

/** Mirrors client-go's rest/url_utils.go: without a scheme, TLS settings mean https. */
function serverUrl({ cluster, user }: ClusterAccess): URL {
  const secure = cluster.caData || cluster.caFile || cluster.skipTLSVerify || user.certData || user.certFile;
  const text = cluster.server.includes('://') ? cluster.server : `${secure ? 'https' : 'http'}://${cluster.server}`;
  if (/^https?:/i.test(text) && URL.canParse(text)) return new URL(text);
  throw new UserError(`The server of cluster "${cluster.name}" is not an http or https URL.`);
}

async function readAuthority({ cluster }: ClusterAccess): Promise<string | undefined> {
  const ca = await readPem('certificate-authority', cluster.caData, cluster.caFile);
  try {
    if (ca !== undefined) new X509Certificate(ca);
  } catch {
    throw new UserError(`The certificate authority of cluster "${cluster.name}" holds no PEM certificate.`);
  }
  return ca;
}

/** The same proxy agents as the library's, loaded only when there is a proxy. */
async function agentFactory(server: URL, proxy: URL | undefined): Promise<AgentFactory> {
  const secure = server.protocol === 'https:';
  if (!proxy) return (options) => (secure ? new https.Agent(options) : new http.Agent(options));
  if (proxy.protocol.startsWith('socks')) {
    const { SocksProxyAgent } = await import('socks-proxy-agent');
    // Go always lets the proxy resolve the name.
    return (options) => new SocksProxyAgent(proxy.href.replace(/^socks5:/, 'socks5h:'), options);
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import('hpagent');
  return (options) => new (secure ? HttpsProxyAgent : HttpProxyAgent)({ ...options, proxy });
}
