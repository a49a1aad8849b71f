import { SECOND } from '@/lib/text';
import type { StreamEvent } from '@/lib/wire/views';
import { leaveIfSignedOut } from './signed-out';

/** The server sends every view at least every two seconds, so this is three missed beats. */
export const SILENCE_MS = 6 * SECOND;
const RETRY_MS = SECOND;

/** `paused`: the tab is hidden. `resuming`: it is back, and what it shows has not been replaced yet. */
export type Connection = 'open' | 'paused' | 'resuming' | 'lost';

/**
 * One EventSource that carries all the views on screen. A browser allows six connections to a host over all its
 * tabs, so a hidden tab gives its own up.
 */
export class ViewStream {
  readonly #deliver: (event: StreamEvent) => void;
  readonly #followers = new Set<{ view: string }>();
  readonly #listeners = new Set<() => void>();
  #connection: Connection = 'open';
  #source: EventSource | undefined;
  #pending: ReturnType<typeof setTimeout> | undefined;
  #watchdog: ReturnType<typeof setTimeout> | undefined;

  constructor(deliver: (event: StreamEvent) => void) {
    this.#deliver = deliver;
  }

  /** Follows a view until the returned function is called. */
  follow(view: string): () => void {
    const follower = { view };
    this.#followers.add(follower);
    document.addEventListener('visibilitychange', this.#connect);
    this.#connectIn(0);
    return () => {
      this.#followers.delete(follower);
      if (this.#followers.size === 0) document.removeEventListener('visibilitychange', this.#connect);
      this.#connectIn(0);
    };
  }

  readonly connection = (): Connection => this.#connection;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  };

  #connectIn(delay: number): void {
    clearTimeout(this.#pending);
    this.#pending = setTimeout(this.#connect, delay);
  }

  readonly #connect = (): void => {
    clearTimeout(this.#pending);
    this.#source?.close();
    if (this.#followers.size === 0 || document.hidden) {
      clearTimeout(this.#watchdog);
      this.#watchdog = undefined;
      this.#report(this.#followers.size === 0 ? 'open' : 'paused');
      return;
    }
    if (this.#connection === 'paused') this.#report('resuming');
    // Only a message puts the watchdog off. A reconnection must not, or steady failures would look like life.
    if (this.#watchdog === undefined) this.#expectMessage();

    const views = new Set([...this.#followers].map(({ view }) => view));
    const source = new EventSource(`/api/v1/stream?${new URLSearchParams([...views].map((view) => ['view', view]))}`);
    source.onmessage = (message: MessageEvent<string>) => {
      this.#deliver(JSON.parse(message.data));
      this.#expectMessage();
      this.#report('open');
    };
    // An EventSource retries after a dropped connection, but gives up for good after an HTTP error.
    source.onerror = () => {
      // It does not say which error that was.
      if (source.readyState === EventSource.CLOSED) fetch('/api/v1/meta').then(leaveIfSignedOut, () => {});
      source.close();
      this.#connectIn(RETRY_MS);
    };
    this.#source = source;
  };

  #expectMessage(): void {
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => {
      this.#watchdog = undefined;
      this.#report('lost');
      this.#connect();
    }, SILENCE_MS);
  }

  #report(connection: Connection): void {
    if (connection === this.#connection) return;
    this.#connection = connection;
    for (const listener of this.#listeners) listener();
  }
}
