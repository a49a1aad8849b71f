import { existsSync, readFileSync } from 'node:fs';
import { type IncomingMessage, Server, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type next from 'next';
import { UserError } from '@/server/user-error';

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

/** The package's root. This code runs from its dist folder. */
export const PACKAGE_ROOT = join(import.meta.dirname, '..');

/** Next's production server, as a plain request handler. */
export async function loadPages(): Promise<Handler> {
  const manifest = join(PACKAGE_ROOT, '.next/required-server-files.json');
  if (!existsSync(manifest)) throw new UserError('The pages are not built: run `npm run build`.');
  Object.assign(process.env, {
    NODE_ENV: 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    NEXT_MANUAL_SIG_HANDLE: 'true',
    // As in Next's standalone server. Otherwise it loads its compiler just to read next.config.ts.
    __NEXT_PRIVATE_STANDALONE_CONFIG: JSON.stringify(JSON.parse(readFileSync(manifest, 'utf8')).config),
  });
  const createNext: typeof next = createRequire(import.meta.url)('next');
  // Next would hook upgrade requests on the real server, past the gate. This one never listens.
  const app = createNext({ dev: false, dir: PACKAGE_ROOT, quiet: true, httpServer: new Server() });
  await app.prepare();
  return app.getRequestHandler();
}
