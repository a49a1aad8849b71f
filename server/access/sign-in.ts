import { text } from 'node:stream/consumers';
import { type Exchange, isEncrypted, redirect, refuse } from '@/server/http/exchange';
import { isLoopbackHostHeader } from '@/server/http/loopback';
import { readCookies, seal, unseal, writeCookies } from './cookies';
import type { Refusal, Session, Sessions } from './sessions';
import { signInPage } from './sign-in-page';

const NO_TOKEN: Refusal = { status: 401, message: 'Sign in, or send a Kubernetes token as Authorization: Bearer.' };
const MAX_SIGNED_OUT = 10_000;

/** A path on this site, whatever was asked for. Browsers read a backslash as a slash, and skip tabs and newlines. */
export function localPath(wanted: string | null): string {
  return wanted && /^\/(?![/\\])[!-~]*$/.test(wanted) ? wanted : '/';
}

/** Sign-in over HTTP: the header, the cookie and the page. */
export class SignIn {
  private readonly signedOut = new Set<string>();
  /** How to end each open response, with the id of the cookie that opened it. */
  private readonly open = new Map<() => void, string | undefined>();

  constructor(
    private readonly sessions: Sessions,
    private readonly key: Buffer,
  ) {}

  /**
   * Answers the request itself and returns undefined, unless it may pass. `user` is set if a cookie let it in. A
   * response that is still open when access ends is cut off.
   */
  async pass(exchange: Exchange): Promise<{ user?: string } | undefined> {
    const { request, response, path, query } = exchange;
    if (request.method === 'POST' && path === '/sign-in') return void (await this.signIn(exchange));
    if (request.method === 'POST' && path === '/sign-out') return void this.signOut(exchange);

    const bearer = /^bearer +(.+)$/i.exec(request.headers.authorization ?? '')?.[1];
    const cookie = bearer ? undefined : this.cookieOf(exchange);
    const token = bearer ?? cookie?.token;
    // A cookie proves an earlier sign-in, so failures from its address are not held against it.
    const outcome = token ? await this.admit(exchange, token, cookie && `cookie ${cookie.id}`) : NO_TOKEN;

    if (path === '/sign-in') {
      const next = localPath(query.get('next'));
      if ('status' in outcome) this.showPage(exchange, 200, outcome, next);
      else redirect(response, next);
    } else if ('status' in outcome) this.turnAway(exchange, outcome, localPath(request.url ?? null));
    else if (!response.destroyed) {
      const close = (): void => void response.destroy();
      outcome.onEnd.add(close);
      this.open.set(close, cookie?.id);
      response.once('close', () => {
        outcome.onEnd.delete(close);
        this.open.delete(close);
      });
      return { user: cookie && outcome.user.username };
    }
    return undefined;
  }

  private admit({ request }: Exchange, token: string, source?: string): Promise<Session | Refusal> {
    return this.sessions.admit(token, source ?? request.socket.remoteAddress ?? '');
  }

  private cookieOf({ request }: Exchange): ReturnType<typeof unseal> {
    const cookie = unseal(readCookies(request.headers.cookie), this.key);
    return cookie && !this.signedOut.has(cookie.id) ? cookie : undefined;
  }

  private async signIn(exchange: Exchange): Promise<void> {
    const { request, response } = exchange;
    const form = new URLSearchParams(await text(request));
    const token = (form.get('token') ?? '').trim().replace(/^bearer +/i, '');
    const next = localPath(form.get('next'));
    const outcome = await this.admit(exchange, token);
    if ('status' in outcome) return this.turnAway(exchange, outcome, next);
    const options = { secure: isEncrypted(request), lasting: form.has('stay') };
    redirect(response.setHeader('set-cookie', writeCookies(seal(token, this.key), options)), next);
  }

  private signOut(exchange: Exchange): void {
    const cookie = this.cookieOf(exchange);
    if (cookie) {
      const [oldest = ''] = this.signedOut.add(cookie.id);
      if (this.signedOut.size > MAX_SIGNED_OUT) this.signedOut.delete(oldest);
      for (const [close, id] of this.open) if (id === cookie.id) close();
    }
    const cleared = writeCookies('', { secure: isEncrypted(exchange.request), lasting: false });
    redirect(exchange.response.setHeader('set-cookie', cleared), '/sign-in');
  }

  /** A browser gets the sign-in page in place of the one that it asked for, under the refusal's own status. */
  private turnAway(exchange: Exchange, refusal: Refusal, next: string): void {
    const { request, response } = exchange;
    if (refusal.status === 401) response.setHeader('www-authenticate', 'Bearer realm="hookline"');
    if (refusal.status === 429) response.setHeader('retry-after', 60);
    if (request.headers.accept?.includes('text/html')) this.showPage(exchange, refusal.status, refusal, next);
    else refuse(response, refusal.status, refusal.message);
  }

  private showPage({ request, response, nonce }: Exchange, status: number, refusal: Refusal, next: string): void {
    const problem = refusal === NO_TOKEN ? undefined : refusal.message;
    const encrypted = isEncrypted(request) || isLoopbackHostHeader(request.headers.host);
    response
      .writeHead(status, { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' })
      .end(signInPage({ nonce, next, problem, encrypted }));
  }
}
