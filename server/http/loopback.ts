import { BlockList, isIP } from 'node:net';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function isLoopback(host: string): boolean {
  const family = isIP(host);
  return family === 0 ? host.toLowerCase() === 'localhost' : LOOPBACK.check(host, family === 6 ? 'ipv6' : 'ipv4');
}

/** A page elsewhere can point a name of its own at 127.0.0.1, but the browser then sends that name as the Host. */
export function isLoopbackHostHeader(header: string | undefined): boolean {
  const parts = /^(?:\[([\da-f:.]+)\]|([^:[\]]+))(?::\d*)?$/i.exec(header ?? '');
  return isLoopback(parts?.[1] ?? parts?.[2] ?? '');
}
