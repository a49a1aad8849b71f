import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hostAndPort } from '@/lib/model/target';
import { errorCode } from '@/server/kube/errors';
import type { Settings } from '@/server/settings';
import { UserError } from '@/server/user-error';
import { createApi, type Subject } from './api';
import { provideApi } from './bridge';
import { isLoopback, isLoopbackHostHeader } from './loopback';
import { type Handler, loadPages } from './pages';
import { Streams } from './streams';

async function listen(server: Server, host: string, port: number): Promise<void> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const where = hostAndPort(host, port);
    if (errorCode(error) === 'EADDRINUSE')
      throw new UserError(`${where} is in use: stop what listens there, or choose another port with --port.`);
    throw new UserError(`Hookline cannot listen on ${where} (${errorCode(error)}).`);
  }
}

/** Serves a subject until a signal comes. The port is claimed first, so that a busy one fails before any work. */
export async function runDashboard({ host, port }: Settings, open: () => Promise<Subject>): Promise<void> {
  if (!isLoopback(host))
    throw new UserError(`Hookline has no sign-in, so it listens on loopback only, not on ${host}.`);
  let started: (handler: Handler) => void = () => {};
  const handler = new Promise<Handler>((resolve) => {
    started = resolve;
  });
  const server = createServer((request, response) => {
    if (isLoopbackHostHeader(request.headers.host)) void handler.then((handle) => handle(request, response));
    else response.writeHead(403, { 'content-type': 'text/plain' }).end('Open Hookline as localhost or 127.0.0.1.\n');
  });
  await listen(server, host, port);
  const signalled = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);

  // Loading Next blocks the event loop, so it comes before the first probe.
  const pages = await loadPages();
  const subject = await open();
  const streams = new Streams(subject.source);
  subject.subscribe?.(() => streams.changed());
  provideApi(createApi(subject, streams));
  started(pages);
  console.error(`Hookline is at http://${hostAndPort(host, (server.address() as AddressInfo).port)}`);

  await signalled;
  streams.close();
  subject.stop();
  server.close();
  server.closeAllConnections();
}
