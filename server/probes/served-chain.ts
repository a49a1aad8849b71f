// Only getPeerX509Certificate gives a chain as it was sent, and Node 20 and 24 leak about 4 kB in it for each
// certificate after the first. So a long chain is read that way once, and afterwards recognised by the
// certificates that getPeerCertificate links to the leaf.
import type { DetailedPeerCertificate, TLSSocket } from 'node:tls';

/** How long a change among certificates that do not link to the leaf can go unseen. */
const REREAD_MS = 600_000;
const MAX_ENTRIES = 4096;

const namesWithLongChains = new Set<string>();
const known = new Map<string, { chain: Buffer[]; readAt: number }>();

function readAsSent(socket: TLSSocket): Buffer[] {
  const chain: Buffer[] = [];
  for (let next = socket.getPeerX509Certificate(); next; next = next.issuerCertificate) chain.push(next.raw);
  return chain;
}

function linkedFingerprints(socket: TLSSocket): string {
  const seen = new Set<string>();
  let next: DetailedPeerCertificate | undefined = socket.getPeerCertificate(true);
  // A self-signed certificate is its own issuer.
  for (; next && !seen.has(next.fingerprint256); next = next.issuerCertificate) seen.add(next.fingerprint256);
  return [...seen].join();
}

/** What the server sent, leaf first. Call it once per connection: Node hands the chain out only once. */
export function servedChain(socket: TLSSocket, serverName: string): Buffer[] {
  if (known.size + namesWithLongChains.size > MAX_ENTRIES) {
    known.clear();
    namesWithLongChains.clear();
  }
  if (!namesWithLongChains.has(serverName)) {
    const chain = readAsSent(socket);
    if (chain.length > 1) namesWithLongChains.add(serverName);
    return chain;
  }
  const key = `${serverName} ${linkedFingerprints(socket)}`;
  const entry = known.get(key);
  if (entry && performance.now() - entry.readAt < REREAD_MS) return entry.chain;
  const chain = readAsSent(socket);
  if (chain.length > 1) known.set(key, { chain, readAt: performance.now() });
  return chain;
}
