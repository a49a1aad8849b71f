import { afterEach, expect, test, vi } from 'vitest';
import { Credentials, credentialSource } from './credentials';
import { timeoutError } from './errors';
import { execPlugin } from './exec-plugin';

const never = new AbortController().signal;
const apiVersion = 'client.authentication.k8s.io/v1';
const access = { cluster: { server: 'https://127.0.0.1:1' }, user: { name: 'u' } };
const script = (code) => ({ command: process.execPath, args: ['-e', code] });
const prints = (output) => script(`console.log(${JSON.stringify(JSON.stringify(output))})`);
afterEach(() => vi.useRealTimers());

test.each([
  [{ command: 'no-such-plugin', installHint: 'Install it\nwith brew.' }, /is not installed: Install it with brew\.$/],
  [script(`console.error('Sign in first.\\n${'x'.repeat(50)}'); process.exit(3)`), /exit code 3: Sign in first\. …\.$/],
  [script('setInterval(() => {}, 1000)'), /did not finish in 0.2 s\.$/, 200],
  [script(`process.stdout.write('x'.repeat(2 ** 21))`), /printed more than 1 MiB\.$/],
  [script(`console.log('token=secret')`), /did not print an ExecCredential in JSON\.$/],
  [prints({ apiVersion, status: {} }), /neither a token nor a client certificate\.$/],
  [prints({ apiVersion: 'v1', status: { token: 't' } }), /another apiVersion/],
])('a failing plugin gets one sentence (%#)', async (exec, sentence, timeoutMs?) => {
  const source = execPlugin({ apiVersion, args: [], env: [], ...exec }, access, undefined, timeoutMs);
  await expect(source.load(never)).rejects.toThrow(sentence);
});

test('a plugin whose tokens keep being rejected is run ever less often', async () => {
  vi.useFakeTimers();
  const load = vi.fn(async () => ({ authorization: 'Bearer t', expiresAt: Number.POSITIVE_INFINITY }));
  const credentials = new Credentials({ name: 'It', costly: true, load }, never);
  for (let i = 0; i < 3000; i++) {
    credentials.reject(await credentials.get(never));
    vi.advanceTimersByTime(100);
  }
  expect(load).toHaveBeenCalledTimes(15);
});

test('a deadline that passes while a plugin runs names the plugin', async () => {
  const credentials = new Credentials({ name: 'The plugin', costly: true, load: () => new Promise(() => {}) }, never);
  await expect(credentials.get(AbortSignal.abort(timeoutError()))).rejects.toThrow('The plugin has not answered yet.');
});

test("an OIDC provider's token is used until it expires", async () => {
  const token = (exp) => `e30.${Buffer.from(JSON.stringify({ exp })).toString('base64url')}.x`;
  const load = (exp) =>
    credentialSource({
      user: { name: 'u', authProvider: { name: 'oidc', config: { 'id-token': token(exp) } } },
    }).load();
  expect((await load(2 ** 33)).authorization).toBe(`Bearer ${token(2 ** 33)}`);
  await expect(load(1)).rejects.toThrow('sign in again');
});
