import { expect, test } from 'vitest';
import { chooseProxy } from './proxy';

test.each([
  ['api.example.com', '', true],
  ['localhost', '', false],
  ['127.0.0.2', '', false],
  ['[::1]', '', false],
  ['api.example.com', '*', false],
  ['api.example.com', 'other, EXAMPLE.com', false],
  ['api.example.com', '*.example.com', false],
  ['example.com', '.example.com', true],
  ['notexample.com', 'example.com', true],
  ['api.example.com', 'example.com:443', false],
  ['api.example.com:6443', 'example.com:443', true],
  ['10.96.0.1', '10.0.0.0/8', false],
  ['11.96.0.1', '10.0.0.0/8,0.1,10.0.0.0/99,::/0', true],
  ['10.96.0.1:6443', '10.96.0.1:6443', false],
  ['[fd00::1]', 'fd00::/8', false],
  ['[fd00::1]', '[fd00:0::1]:443', false],
])('%s with NO_PROXY=%s is proxied: %s', (host, no_proxy, proxied) => {
  const proxy = chooseProxy(new URL(`https://${host}`), undefined, { https_proxy: 'proxy:3128', no_proxy });
  expect(proxy?.href).toBe(proxied ? 'http://proxy:3128/' : undefined);
});

test('proxy-url wins over the environment', () => {
  const env = { HTTPS_PROXY: 'other', NO_PROXY: '*' };
  expect(chooseProxy(new URL('https://localhost'), 'socks5://jump:1080', env)?.host).toBe('jump:1080');
});
