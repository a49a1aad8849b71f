import type { Connection } from './connection';
import { ApiError, describeFailure, timeoutError } from './errors';

export type Reachability = { reachable: true; version: string } | { reachable: false; since: number; message: string };

export interface Heartbeat {
  /** Asks now, unless a question is already out. */
  check(): void;
  stop(): void;
}

const INTERVAL_MS = 3000;
/** After this long without an answer, a second request goes out on a new socket. */
const PATIENCE_MS = 2000;
const SECOND_TRY_MS = 4000;

/** Reports the first outcome and each change. It takes two failures in a row to call the API server away. */
export function startHeartbeat(connection: Connection, onChange: (state: Reachability) => void): Heartbeat {
  let version = 'unknown';
  let lastAnswer = Date.now();
  let reported = '';
  let round: AbortController | undefined;
  let timer: NodeJS.Timeout | undefined;
  let stopped = false;

  async function ask(signal: AbortSignal): Promise<void> {
    try {
      const { gitVersion } = await connection.json<{ gitVersion?: unknown }>('/version', { signal });
      if (typeof gitVersion !== 'string') throw new Error('its reply is not that of a Kubernetes API server');
      version = gitVersion;
    } catch (error) {
      // A server that throttles us is there.
      if (!(error instanceof ApiError && error.status === 429)) throw error;
    }
  }

  /** The first request stays out beside the second, so that a slow answer still counts. */
  function askTwice(controller: AbortController): Promise<void> {
    const first = ask(controller.signal);
    const doubt = new Promise<void>((resolve) => {
      timer = setTimeout(resolve, PATIENCE_MS);
      first.catch(() => resolve());
    });
    const second = doubt.then(() => {
      controller.signal.throwIfAborted();
      clearTimeout(timer);
      timer = setTimeout(() => controller.abort(timeoutError()), SECOND_TRY_MS);
      connection.reset();
      return ask(controller.signal);
    });
    return Promise.any([first, second]).catch(() => second);
  }

  async function beat(): Promise<void> {
    if (round || stopped) return;
    clearTimeout(timer);
    round = new AbortController();
    let state: Reachability;
    try {
      await askTwice(round);
      lastAnswer = Date.now();
      state = { reachable: true, version };
    } catch (error) {
      state = { reachable: false, since: lastAnswer, message: describeFailure(error, connection) };
    }
    clearTimeout(timer);
    round.abort();
    round = undefined;
    if (stopped) return;
    timer = setTimeout(beat, INTERVAL_MS);
    if (JSON.stringify(state) === reported) return;
    reported = JSON.stringify(state);
    onChange(state);
  }

  void beat();
  return {
    check: () => void beat(),
    stop() {
      stopped = true;
      clearTimeout(timer);
      round?.abort();
    },
  };
}
