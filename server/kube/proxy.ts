import { BlockList, isIP } from 'node:net';
import { UserError } from '@/server/user-error';

/** The proxy for the API server, if any. Mirrors golang.org/x/net/http/httpproxy, which kubectl uses. */
export function chooseProxy(
  server: URL,
  proxyUrl: string | undefined,
  env: Record<string, string | undefined>,
): URL | undefined {
  if (proxyUrl) return parseProxy(proxyUrl, 'proxy-url in the kubeconfig');
  const variable = server.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = env[variable] || env[variable.toLowerCase()];
  if (!value) return undefined;
  const host = bareHost(server);
  const port = server.port || (server.protocol === 'https:' ? '443' : '80');
  const exceptions = ['127.0.0.0/8', '::1', ...(env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',')];
  if (host === 'localhost' || exceptions.some((entry) => exempts(entry.trim(), host, port))) return undefined;
  return parseProxy(value.includes('://') ? value : `http://${value}`, variable);
}

export function bareHost(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

function parseProxy(value: string, setting: string): URL {
  const url = URL.canParse(value) ? new URL(value) : undefined;
  if (url?.hostname && /^(https?|socks5h?):$/.test(url.protocol)) return url;
  // The value may hold a password.
  throw new UserError(`${setting} is not an http, https or socks5 URL.`);
}

function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, onlyPort] = /^\[(.+)\]:(\d+)$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (!name || (onlyPort && onlyPort !== port)) return false;
  if (isIP(host)) return inRange(host, name);
  const domain = name.replace(/^\*\./, '.');
  return domain.startsWith('.') ? host.endsWith(domain) : host === domain || host.endsWith(`.${domain}`);
}

function inRange(host: string, range: string): boolean {
  const [, network = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(range) ?? [];
  if (isIP(network) !== isIP(host)) return false;
  const [family, width] = isIP(host) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (Number(bits) > width) return false;
  const list = new BlockList();
  list.addSubnet(network, Number(bits ?? width), family);
  return list.check(host, family);
}
