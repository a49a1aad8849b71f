import { trustKey } from '@/lib/model/facts';
import { MINUTE } from '@/lib/text';
import { describeCertificate } from '@/server/certs/parse';
import { verifyChain } from '@/server/certs/verify';
import { digest } from '@/server/digest';
import type { Journal } from '@/server/journal';
import type { Declared } from '@/server/objects/targets';

/** Longer than the slowest pace of probing, so that only chains that nothing serves are dropped. */
const UNUSED_MS = 5 * MINUTE;

/** Keeps Go's verdict on each chain that a backend serves under each of its bundles, as bundles and time change. */
export class TrustKeeper {
  private readonly chains = new Map<string, { chain: Buffer[]; seenAt: number; verifiedAt: number }>();
  private bundles = new Map<string, string | undefined>();
  private recheckAt = Infinity;
  /** The API server's, as the verdicts were made. */
  private version: string | undefined;

  constructor(
    private readonly journal: Journal,
    private readonly backend: string,
    private readonly serverName: string,
  ) {}

  /** The id of a chain that was just served. */
  identify(chain: Buffer[]): string {
    for (const [id, known] of this.chains) {
      if (known.chain.length === chain.length && known.chain.every((der, index) => chain[index]?.equals(der)))
        return id;
    }
    const id = digest(Buffer.concat(chain));
    this.chains.set(id, { chain, seenAt: Infinity, verifiedAt: Infinity });
    return id;
  }

  /** Makes sure that a chain's verdicts stand from the time at which it was served. */
  served(at: number, id: string): void {
    const known = this.chains.get(id);
    if (!known) return;
    known.seenAt = at;
    if (at >= known.verifiedAt) return;
    known.verifiedAt = at;
    this.journal.put(
      at,
      this.backend,
      'chain',
      id,
      known.chain.flatMap((der) => describeCertificate(der) ?? []),
    );
    this.verify(at, id, known.chain);
  }

  declare(at: number, declared: Declared[]): void {
    const verified = declared.filter(({ target }) => target.bundle.state !== 'skipped');
    this.bundles = new Map(verified.map(({ target, caBundle }) => [target.bundle.id, caBundle]));
    this.verifyAll(at);
  }

  tick(at: number, isServed: (id: string) => boolean): void {
    let dropped = false;
    for (const [id, { seenAt }] of this.chains) {
      if (at - seenAt < UNUSED_MS || isServed(id)) continue;
      dropped = this.chains.delete(id);
      this.journal.put(at, this.backend, 'chain', id, null);
    }
    if (dropped || Date.now() >= this.recheckAt || this.version !== this.serverVersion) this.verifyAll(at);
  }

  private get serverVersion(): string | undefined {
    return this.journal.fold.present?.version;
  }

  private verifyAll(at: number): void {
    this.version = this.serverVersion;
    this.recheckAt = Infinity;
    const wanted = new Set([...this.chains].flatMap(([id, { chain }]) => this.verify(at, id, chain)));
    for (const key of this.journal.table(this.backend, 'trust')?.keys() ?? []) {
      if (!wanted.has(key)) this.journal.put(at, this.backend, 'trust', key, null);
    }
  }

  private verify(at: number, id: string, chain: Buffer[]): string[] {
    return [...this.bundles].map(([bundleId, caBundle]) => {
      const { trust, validUntil } = verifyChain({
        chain,
        caBundle,
        serverName: this.serverName,
        now: Date.now(),
        version: this.serverVersion,
      });
      this.recheckAt = Math.min(this.recheckAt, validUntil);
      this.journal.put(at, this.backend, 'trust', trustKey(id, bundleId), trust);
      return trustKey(id, bundleId);
    });
  }
}
