import type { ProbeResult } from '@/lib/model/probe';
import { servedChain } from './served-chain';
import { CLOSE_GRACE_MS, converse, type TlsTarget, wasAskedForCertificate } from './tls-session';

export type HandshakeResult = ProbeResult & { chain?: Buffer[] };

/** A full, unverified handshake, closed politely. Never rejects. */
export function handshake(target: TlsTarget): Promise<HandshakeResult> {
  let completed: HandshakeResult | undefined;
  return converse<HandshakeResult>(target, {
    start({ socket, finish }) {
      const result: HandshakeResult = { outcome: 'ok', chain: servedChain(socket, target.serverName) };
      completed = result;
      if (!wasAskedForCertificate(socket) || socket.getProtocol() !== 'TLSv1.3') return finish(result);
      // Under TLS 1.3 only the server's next word tells a demand for a certificate from an offer to take one.
      const silence = setTimeout(finish, CLOSE_GRACE_MS, result);
      socket.on('close', () => clearTimeout(silence));
      socket.end().resume();
    },
    failed(result, socket) {
      if (result.outcome !== 'wants-credentials') return completed ?? result;
      const chain = completed?.chain ?? (socket ? servedChain(socket, target.serverName) : []);
      return chain.length > 0 ? { ...result, chain } : result;
    },
  });
}
