import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { hostAndPort } from '@/lib/model/target';
import { SECOND } from '@/lib/text';
import type { Settings } from '@/server/settings';
import { errorCode } from '@/server/system-error';
import { UserError } from '@/server/user-error';
import { followRotation, readKeyPair } from './certificate';
import { gate, type Site } from './gate';
import { LIMITS } from './limits';
import { isLoopback } from './loopback';

export interface Listener {
  url: string;
  onLoopback: boolean;
  close(): void;
}

const OPTIONS: http.ServerOptions = {
  maxHeaderSize: LIMITS.headerBytes,
  requestTimeout: LIMITS.requestMs,
  connectionsCheckingInterval: SECOND,
  // Longer than the 60 s of common proxies, which would otherwise reuse a connection just as we close it.
  keepAliveTimeout: 65 * SECOND,
};

async function listen(server: http.Server, site: Site, host: string, port: number, flag: string): Promise<Listener> {
  server.maxConnections = LIMITS.connections;
  server.timeout = LIMITS.silenceMs;
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const where = hostAndPort(host, port);
    if (errorCode(error) === 'EADDRINUSE')
      throw new UserError(`${where} is in use: stop what listens there, or choose another port with ${flag}.`);
    throw new UserError(`Hookline cannot listen on ${where} (${errorCode(error)}).`);
  }
  // The address that was really bound decides, whatever name it was given by.
  const bound = server.address() as AddressInfo;
  const onLoopback = isLoopback(bound.address);
  server.on('request', gate(site, onLoopback));
  const shownHost = onLoopback && !isLoopback(host) ? bound.address : host;
  return {
    url: `${server instanceof https.Server ? 'https' : 'http'}://${hostAndPort(shownHost, bound.port)}`,
    onLoopback,
    close: () => server.close().closeAllConnections(),
  };
}

export async function listenMain(site: Site, settings: Settings): Promise<Listener> {
  const pair = await readKeyPair(settings);
  const secure = pair && https.createServer({ ...OPTIONS, ...pair, handshakeTimeout: LIMITS.requestMs });
  if (secure) followRotation(secure, settings, pair);
  return listen(secure ?? http.createServer(OPTIONS), site, settings.host, settings.port, '--port');
}

export function listenLocal(site: Site, port: number): Promise<Listener> {
  return listen(http.createServer(OPTIONS), site, '127.0.0.1', port, '--local-port');
}
