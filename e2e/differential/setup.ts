import type { Backend, GuestOptions, Kind, PodBackend, Sandbox, Target, TargetOptions } from '@/e2e/lab';

export type Route = 'direct' | 'port-forward';
export type RealStatus = 'serving' | 'degraded' | 'down' | 'inactive';

/** Where a set-up is built. Its objects take `name`, which no other set-up has. */
export interface Site {
  sandbox: Sandbox;
  name: string;
  /** Healthy pods that many set-ups share, each on a port of its own. */
  onePod: PodBackend;
  twoPods: PodBackend;
  /** The namespace whose validating webhooks are shown the API server's client certificate. */
  mutualTls: Sandbox;
}

export type Build = (site: Site) => Promise<Target>;

export interface Setup {
  title: string;
  build: Build;
  /** What real calls show. The test measures it again, so a wrong claim here fails. */
  real: RealStatus;
  /** The API server's words. */
  words?: RegExp;
  /** The finding that Hookline must give, or the several that would each be right. */
  code?: string | string[];
  /** Warnings that are fair, though not required. */
  tolerated?: string[];
  /** The fault is in the handler, so that only `--review` is sure to see it. */
  review?: boolean;
  /** The routes by which Hookline cannot know, and must say `unknown`. */
  blind?: Route[];
  /** Whether calls pass turns on --enable-aggregator-routing, so it is `unknown` until Hookline is told. */
  byRouting?: boolean;
  /** It has several endpoints, so that it takes many calls to meet them all. */
  replicated?: boolean;
}

export type Extras = Partial<Omit<Setup, 'title' | 'build'>>;

export const BOTH_ROUTES: Route[] = ['direct', 'port-forward'];
export const REFUSED = /connection refused|no endpoints available/;
export const TIMED_OUT = /deadline exceeded|timeout|request canceled/i;
export const UNAVAILABLE = /service unavailable/;
export const UNTRUSTED = /unknown authority/;

/** For a set-up whose calls hang, so that the test waits little for them. */
export const IMPATIENT = { spec: { timeoutSeconds: 2 } };
/** With the API server's pool out of the way, each call meets the backend as it is now. */
export const FRESH = { closeConnections: true };

export function healthy(title: string, build: Build, extras: Extras = {}): Setup {
  return { title, build, real: 'serving', ...extras };
}

export function down(title: string, code: Setup['code'], words: RegExp, build: Build, extras: Extras = {}): Setup {
  return { title, build, real: 'down', code, words, ...extras };
}

export function degraded(title: string, code: Setup['code'], words: RegExp, build: Build, extras: Extras = {}): Setup {
  return { title, build, real: 'degraded', code, words, replicated: true, ...extras };
}

/** A target of this kind, on the backend that `backend` makes. */
export function on(kind: Kind, backend: (site: Site) => Backend | Promise<Backend>, options?: TargetOptions): Build {
  return async (site) => site.sandbox.target(kind, await backend(site), options);
}

/** A target whose server runs in one shared pod, or in two if `perPod` tells them apart. */
export function inPod(kind: Kind, server: GuestOptions = {}, options?: TargetOptions): Build {
  const behaviour = { ...FRESH, ...server.behaviour };
  return on(
    kind,
    ({ sandbox, name, onePod, twoPods }) =>
      sandbox.guest(name, server.perPod ? twoPods : onePod, { ...server, behaviour }),
    options,
  );
}
