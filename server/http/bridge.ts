import type { RecordingInfo } from '@/lib/wire/common';

/** What the route handlers may ask of the running server. */
export interface Api {
  view(name: string, request: Request): Response;
  stream(request: Request): Response;
  download(request: Request): Promise<Response>;
  /** What is being replayed, if this is no cluster. */
  replaying(): RecordingInfo | undefined;
  review(request: Request): Promise<Response>;
  metrics(): Promise<Response>;
  openApi(): Response;
}

// Next bundles its routes apart from the server and evaluates modules more than once, so they meet on a global.
const KEY = Symbol.for('hookline.api');
const shared = globalThis as { [KEY]?: Api };

export function provideApi(api: Api): void {
  shared[KEY] = api;
}

export function api(): Api {
  const provided = shared[KEY];
  if (!provided) throw new Error('Start Hookline with `npm start` or `hookline`, not with `next`.');
  return provided;
}

/** The listener sets this request header to the name of whoever signed in with a cookie, percent-encoded. */
export const USER_HEADER = 'x-hookline-user';
