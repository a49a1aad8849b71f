import { createHash } from 'node:crypto';
import { z } from 'zod';
import { getOrCreate, maxBy } from '@/lib/collections';
import { parseJson } from '@/lib/json';
import { MINUTE, SECOND } from '@/lib/text';
import { LIMITS } from '@/server/http/limits';
import { log } from '@/server/log';
import type { Reviews, User } from './reviews';

/** With two reviews of 15 s at worst, a withdrawn right ends access within a minute. */
const RECHECK_MS = 20 * SECOND;
/** Each session costs the API server two reviews a round, so those not in use are dropped. */
const IDLE_MS = 30 * MINUTE;
const MAX_SESSIONS = 500;
const MAX_FAILURES_A_MINUTE = 60;
const MAX_NEWCOMERS_AT_ONCE = 128;

export interface Refusal {
  status: 401 | 403 | 429 | 503;
  message: string;
}

export interface Session {
  user: User;
  /** Called when access ends. Each open response adds itself. */
  onEnd: Set<() => void>;
}

interface Kept extends Session {
  token: string;
  confirmedAt: number;
  usedAt: number;
  checking: boolean;
}

const BAD_TOKEN: Refusal = { status: 401, message: 'The API server does not accept this token. It may have expired.' };
const TOO_MANY: Refusal = { status: 429, message: 'Too many sign-ins have failed. Try again in a minute.' };
const NO_REVIEWS: Refusal = {
  status: 503,
  message:
    'The API server is not answering token reviews, so nobody new can sign in. ' +
    "With kubectl port-forward, Hookline's local port needs none.",
};

/** A JWT's own expiry. It is read only from tokens that the API server has accepted, and can only shorten a stay. */
function expiryOf(token: string): number {
  const claims = parseJson(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
  return (z.object({ exp: z.number() }).safeParse(claims).data?.exp ?? Infinity) * SECOND;
}

/**
 * Who is signed in. Tokens are held in memory alone, and are reviewed again in the background, so that a request
 * from someone who is in never waits for the API server and never meets a limit on sign-ins.
 */
export class Sessions {
  private readonly kept = new Map<string, Kept>();
  private readonly newcomers = new Map<string, Promise<Session | Refusal>>();
  private failures = new Map<string, number>();
  private readonly timers = [
    setInterval(() => this.recheckAll(), RECHECK_MS),
    setInterval(() => (this.failures = new Map()), MINUTE),
  ];
  private trouble: string | undefined;

  constructor(
    private readonly reviews: Reviews,
    private readonly graceMs: number,
  ) {}

  /** `source` is who is held to account if the token is bad. */
  async admit(token: string, source: string): Promise<Session | Refusal> {
    const key = createHash('sha256').update(token).digest('base64');
    const session = this.kept.get(key);
    if (session) {
      session.usedAt = Date.now();
      return session;
    }
    if (token.length > LIMITS.tokenBytes || !/^[!-~]+$/.test(token))
      return { status: 401, message: 'That is not a token: it must be one word of at most 12 KiB.' };
    const crowded =
      (this.failures.get(source) ?? 0) >= MAX_FAILURES_A_MINUTE || this.newcomers.size >= MAX_NEWCOMERS_AT_ONCE;
    if (crowded && !this.newcomers.has(key)) return TOO_MANY;
    return getOrCreate(this.newcomers, key, () =>
      this.signIn(key, token, source).finally(() => this.newcomers.delete(key)),
    );
  }

  stop(): void {
    for (const timer of this.timers) clearInterval(timer);
  }

  private async signIn(key: string, token: string, source: string): Promise<Session | Refusal> {
    // Counted before the answer and given back after it, so that a burst cannot outrun the limit.
    const { failures } = this;
    failures.set(source, (failures.get(source) ?? 0) + 1);
    const outcome = await this.review(token);
    if ('status' in outcome && outcome !== NO_REVIEWS) {
      log.warn({ source, status: outcome.status }, `A sign-in was refused. ${outcome.message}`);
      return outcome;
    }
    failures.set(source, (failures.get(source) ?? 1) - 1);
    if ('status' in outcome) return outcome;

    if (this.kept.size >= MAX_SESSIONS) {
      const [idlest = ''] = maxBy(this.kept, ([, { usedAt, onEnd }]) => (onEnd.size > 0 ? -Infinity : -usedAt)) ?? [];
      this.end(idlest, 'too many are signed in');
    }
    const now = Date.now();
    const session: Kept = { user: outcome, onEnd: new Set(), token, confirmedAt: now, usedAt: now, checking: false };
    this.kept.set(key, session);
    log.info({ user: outcome.username, source }, `${outcome.username} signed in.`);
    return session;
  }

  /** With `known`, the right is checked even while token reviews fail. */
  private async review(token: string, known?: User): Promise<User | Refusal> {
    const identified = await this.answerOf(this.reviews.identify(token), token);
    if (identified === undefined) return BAD_TOKEN;
    const user = identified ?? known;
    if (!user) return NO_REVIEWS;
    const allowed = await this.answerOf(this.reviews.mayView(user), token);
    if (allowed === false)
      return { status: 403, message: `${user.username} may not get dashboards in the API group hookline.dev.` };
    if (!identified || !allowed) return NO_REVIEWS;
    if (this.trouble) log.info('Token reviews work again.');
    this.trouble = undefined;
    return user;
  }

  /** Null if there is none. */
  private async answerOf<Answer>(question: Promise<Answer>, token: string): Promise<Answer | null> {
    try {
      return await question;
    } catch (error) {
      // A webhook that denies a review may quote it, and the message may be cut off inside the token.
      const [trouble = ''] = (error instanceof Error ? error.message : '').split(token.slice(0, 8));
      if (!this.trouble) log.warn(`Nobody new can sign in. ${trouble}`);
      this.trouble = trouble;
      return null;
    }
  }

  private recheckAll(): void {
    for (const [key, session] of this.kept) {
      if (session.onEnd.size > 0) session.usedAt = Date.now();
      if (Date.now() - session.usedAt > IDLE_MS) this.end(key, 'it was idle');
      else if (!session.checking) void this.recheck(key, session);
    }
  }

  private async recheck(key: string, session: Kept): Promise<void> {
    session.checking = true;
    const outcome = await this.review(session.token, session.user);
    session.checking = false;
    if (!('status' in outcome)) Object.assign(session, { user: outcome, confirmedAt: Date.now() });
    else if (outcome !== NO_REVIEWS)
      this.end(key, outcome.status === 401 ? 'the token is no longer good' : 'the right was withdrawn');
    else if (Date.now() >= Math.min(session.confirmedAt + this.graceMs, expiryOf(session.token)))
      this.end(key, 'the token could not be reviewed in time');
  }

  private end(key: string, reason: string): void {
    const session = this.kept.get(key);
    if (!session) return;
    this.kept.delete(key);
    log.info({ user: session.user.username }, `The session of ${session.user.username} ended: ${reason}.`);
    for (const close of session.onEnd) close();
  }
}
