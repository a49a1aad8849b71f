import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { Duplex } from 'node:stream';
import { createServer, type TlsOptions } from 'node:tls';
import { describe, expect, test, vi } from 'vitest';
import { certificateBlocks } from '@/server/certs/pem';
import { certificateTable, issueCa, issueLeaf, moreCertificateCases } from '@/server/certs/testing/pki';
import { type Dial, DialError } from './dial';
import { handshake } from './handshake';
import { credentials, leaf, listen, NAME, tunnelled } from './testing/servers';

const tlsServer = (options: TlsOptions = {}) =>
  createServer({ ...credentials, ...options }, (socket) => socket.on('error', () => {}).resume());
const WEAK = 'DEFAULT@SECLEVEL=0';

describe.each([
  ['directly', (dial: Dial) => dial],
  ['through a tunnel', tunnelled],
])('%s', (_, route) => {
  const probe = async (server: Parameters<typeof listen>[0], overrides = {}) => {
    const target = await listen(server);
    const result = await handshake({ ...target, dial: route(target.dial), ...overrides });
    await vi.waitFor(() => expect(target.opened.map((socket) => socket.destroyed)).toEqual([true]), 20_000);
    return result;
  };

  test.each<[TlsOptions, string]>([
    [{}, 'ok'],
    [{ maxVersion: 'TLSv1.2' }, 'ok'],
    [{ ecdhCurve: 'P-256' }, 'ok'],
    [{ ecdhCurve: 'P-384' }, 'ok'],
    [{ ecdhCurve: 'P-521' }, 'ok'],
    [{ maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES128-SHA' }, 'ok'],
    [{ maxVersion: 'TLSv1.2', ciphers: 'ECDHE-ECDSA-AES128-SHA256' }, 'tls-failed'],
    [{ ecdhCurve: 'X448' }, 'tls-failed'],
    [{ minVersion: 'TLSv1', maxVersion: 'TLSv1.1', ciphers: WEAK }, 'tls-failed'],
    [{ requestCert: true, rejectUnauthorized: false }, 'ok'],
    [{ requestCert: true, rejectUnauthorized: false, maxVersion: 'TLSv1.2' }, 'ok'],
    [{ requestCert: true }, 'wants-credentials'],
    [{ requestCert: true, maxVersion: 'TLSv1.2' }, 'wants-credentials'],
  ])('%j is %s', async (options, outcome) => {
    const result = await probe(tlsServer(options));
    expect(result.outcome).toBe(outcome);
    expect(result.chain).toEqual(outcome === 'tls-failed' ? undefined : [leaf.der]);
  });

  test.each(['TLSv1.2', 'TLSv1.3'] as const)('%s gives the chain as sent', async (maxVersion) => {
    const root = issueCa();
    const issuer = issueCa({ issuer: root });
    const sent = [issueLeaf(NAME, { issuer }), root, issueCa({ commonName: 'Stray' }), issuer, issuer];
    const { chain } = await probe(
      tlsServer({ cert: sent.map((c) => c.certPem).join(''), key: sent[0].keyPem, maxVersion }),
    );
    expect(chain).toEqual(sent.map((c) => c.der));
  });

  test.each([
    [NAME, NAME],
    [`${NAME}.`, NAME],
    ['10.0.0.1', false],
    ['[fd00::1]', false],
  ])('for %s the SNI is %s, and the close is clean', async (serverName, sni) => {
    const server = tlsServer();
    const seen = once(server, 'secureConnection').then(async ([socket]) => {
      const name = socket.servername;
      await once(socket, 'end');
      return name;
    });
    await probe(server, { serverName });
    expect(await seen).toBe(sni);
  });

  test('plain HTTP, a hang-up and silence', async () => {
    expect((await probe(createHttpServer())).outcome).toBe('not-tls');
    expect((await probe(createTcpServer((socket) => socket.resume().end()))).outcome).toBe('reset');
    expect((await probe(createTcpServer(), { timeoutMs: 500 })).outcome).toBe('timeout');
  });

  test('a peer that never closes is hung up on', async () => {
    expect((await probe(tlsServer({ allowHalfOpen: true } as TlsOptions))).outcome).toBe('ok');
  });
});

test.each([...certificateTable, ...moreCertificateCases])('collects the chain: $name', async ({ build }) => {
  const { certPem, keyPem } = build(NAME);
  const result = await handshake(await listen(tlsServer({ cert: certPem, key: keyPem, ciphers: WEAK })));
  expect(result).toEqual({ outcome: 'ok', chain: certificateBlocks(certPem) });
});

describe("the dialler's own result", () => {
  const refused = { outcome: 'refused', detail: 'connection refused' } as const;
  const run = (dial: Dial, timeoutMs = 20_000) => handshake({ dial, serverName: NAME, timeoutMs });
  const mute = () => new Duplex({ read() {}, write: (_chunk, _encoding, done) => done() });

  test('passes through, however late it comes', async () => {
    expect(await run(() => Promise.reject(new DialError(refused)))).toEqual(refused);
    expect(
      await run(async () =>
        mute()
          .destroy(new DialError(refused))
          .on('error', () => {}),
      ),
    ).toEqual(refused);
    const late = mute();
    setTimeout(() => late.destroy(new DialError(refused)), 20);
    expect(await run(async () => late)).toEqual(refused);
  });

  test('a dial that outlasts the deadline is aborted, and closed if it opens after all', async () => {
    const late = mute();
    expect((await run((signal) => once(signal, 'abort').then(() => late), 10)).outcome).toBe('unreachable');
    await vi.waitFor(() => expect(late.destroyed).toBe(true));
  });
});

test('an intermediate that is renewed or dropped under the same leaf shows at once', async () => {
  const root = issueCa();
  const issuer = issueCa({ issuer: root });
  const renewed = issueCa({ issuer: root, key: issuer.key });
  const served = issueLeaf(NAME, { issuer });
  const server = tlsServer();
  const target = await listen(server);
  for (const rest of [[issuer], [issuer], [issuer], [renewed], [], [issuer, root]]) {
    const sent = [served, ...rest];
    server.setSecureContext({ cert: sent.map((c) => c.certPem).join(''), key: served.keyPem });
    expect((await handshake(target)).chain).toEqual(sent.map((c) => c.der));
  }
});
