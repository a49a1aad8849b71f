import { type RequestOptions, request } from './api';

/** What a client of the real API server met. Times are epoch milliseconds. */
export interface Call {
  start: number;
  end: number;
  /** The request passed, or the webhook's policy denied it. A fail-open call is `ok` without `answeredBy`. */
  ok: boolean;
  status: number;
  /** The API server's words, if it refused. */
  error?: string;
  /** The pod or local server that answered an admission call. */
  answeredBy?: string;
}

export interface Stretch {
  state: 'down' | 'degraded';
  start: number;
  end: number;
}

export interface Traffic {
  calls: Call[];
  failures: Call[];
  stretches: Stretch[];
  downMs: number;
  degradedMs: number;
}

export async function makeCall(method: string, path: string, options?: RequestOptions): Promise<Call> {
  const start = Date.now();
  try {
    const { status, headers, body } = await request(method, path, options);
    const answeredBy = /answered by ([^"]+)/.exec(headers.warning ?? '')?.[1];
    const error = status < 300 ? undefined : messageOf(body);
    const ok = status < 300 || (status === 403 && answeredBy !== undefined);
    return { start, end: Date.now(), ok, status, error, answeredBy };
  } catch (error) {
    return { start, end: Date.now(), ok: false, status: 0, error: String(error) };
  }
}

function messageOf(body: string): string {
  return body.startsWith('{') ? JSON.parse(body).message : body.trim();
}

export interface Stream {
  /** Waits for the calls in flight. It may be called twice. */
  stop(): Promise<Traffic>;
}

/** Calls at a steady rate, overlapping, so that a hanging call hides nothing. A cap spares a starved API server. */
export function streamCalls(call: () => Promise<Call>, everyMs: number, maxInFlight = Infinity): Stream {
  const pending: Promise<Call>[] = [];
  let ended = 0;
  const send = (): unknown => pending.length - ended < maxInFlight && pending.push(call().finally(() => ended++));
  send();
  const timer = setInterval(send, everyMs);
  return {
    async stop() {
      clearInterval(timer);
      return summarise(await Promise.all(pending));
    },
  };
}

// With one endpoint of two broken, twelve failures in a row are a 1 in 4,096 chance, and so are twelve successes.
const CONVINCING_RUN = 12;

/**
 * A failure lasts from its start to the start of the next call. Failures with few successes between them make one
 * disturbance. It is down where they are unbroken throughout or for a convincing run, and degraded elsewhere.
 */
export function summarise(calls: Call[]): Traffic {
  const runs: Call[][] = [];
  for (const call of calls) {
    const run = runs.at(-1);
    if (run?.[0]?.ok === call.ok) run.push(call);
    else runs.push([call]);
  }
  const isLull = (index: number): boolean =>
    index > 0 && index < runs.length - 1 && (runs[index]?.length ?? 0) < CONVINCING_RUN;

  const stretches: Stretch[] = [];
  runs.forEach((run, index) => {
    const [first] = run;
    if (!first || (first.ok && !isLull(index))) return;
    const alone = !isLull(index - 1) && !isLull(index + 1);
    const state = !first.ok && (alone || run.length >= CONVINCING_RUN) ? 'down' : 'degraded';
    const end = runs[index + 1]?.[0]?.start ?? run.at(-1)?.end ?? first.end;
    const previous = stretches.at(-1);
    if (previous?.state === state && previous.end === first.start) previous.end = end;
    else stretches.push({ state, start: first.start, end });
  });
  const total = (state: Stretch['state']): number =>
    stretches.reduce((sum, stretch) => sum + (stretch.state === state ? stretch.end - stretch.start : 0), 0);
  const failures = calls.filter((call) => !call.ok);
  return { calls, failures, stretches, downMs: total('down'), degradedMs: total('degraded') };
}
