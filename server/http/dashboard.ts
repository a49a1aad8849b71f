import { once } from 'node:events';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { cookieKey } from '@/server/access/cookies';
import { reviewsBy } from '@/server/access/reviews';
import { Sessions } from '@/server/access/sessions';
import { SignIn } from '@/server/access/sign-in';
import { digest } from '@/server/digest';
import { log, startServerLog } from '@/server/log';
import { Notifier } from '@/server/notify/notifier';
import type { Settings } from '@/server/settings';
import { dataDirectory } from '@/server/store/location';
import { UserError } from '@/server/user-error';
import { createApi, type Subject } from './api';
import { provideApi } from './bridge';
import type { Site } from './gate';
import { type Listener, listenLocal, listenMain } from './listener';
import { loadPages } from './pages';
import { Streams } from './streams';

function announce(main: Listener, local: Listener | undefined): void {
  log.info({ url: main.url }, `Hookline is at ${main.url}`);
  if (local) log.info({ url: local.url }, `Without sign-in, it is at ${local.url}`);
  if (!main.onLoopback && main.url.startsWith('http:'))
    log.warn('Tokens reach this port unencrypted, unless a proxy guards it. For HTTPS, give --tls-cert and --tls-key.');
}

/** A recording's outages are no news. */
function startNotifier({ source, connection }: Subject, settings: Settings, dataDir: string): Notifier | undefined {
  if (!connection || settings.notifyUrl === undefined) return undefined;
  const file = join(dataDir, `notified-${digest(connection.server)}.json`);
  return new Notifier(source, { ...settings, url: settings.notifyUrl, file });
}

/** Serves a subject until a signal comes. The ports are claimed first, so that a busy one fails before any work. */
export async function runDashboard(settings: Settings, open: () => Promise<Subject>): Promise<void> {
  // With memory to spare, V8 lets the garbage of finished probes pile up to several times what is live.
  setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=50');
  startServerLog(settings);
  const signalled = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]).then(() => undefined);
  let subject: Subject | undefined;
  let started: (parts: Awaited<Site['started']>) => void = () => {};
  const site: Site = {
    isReady: () => subject?.isReady() ?? false,
    started: new Promise((resolve) => {
      started = resolve;
    }),
  };
  const main = await listenMain(site, settings);
  const local = settings.localPort === undefined ? undefined : await listenLocal(site, settings.localPort);

  // Loading Next blocks the event loop, so it comes before the first probe.
  const pages = await loadPages();
  subject = await Promise.race([open(), signalled]);
  if (!subject) return;
  const dataDir = dataDirectory(settings.dataDir);
  let sessions: Sessions | undefined;
  if (!main.onLoopback) {
    if (!subject.connection)
      throw new UserError(
        `A recording has no cluster to check tokens, so it is served on loopback only, not on ${settings.host}.`,
      );
    sessions = new Sessions(reviewsBy(subject.connection), settings.signInGrace);
  }
  const streams = new Streams(subject.source);
  subject.subscribe?.(() => streams.changed());
  provideApi(createApi(subject, streams));
  started({ pages, signIn: sessions && new SignIn(sessions, cookieKey(dataDir)) });
  const notifier = startNotifier(subject, settings, dataDir);
  announce(main, local);

  await signalled;
  streams.close();
  sessions?.stop();
  main.close();
  local?.close();
  await notifier?.stop();
  subject.stop();
}
