import { z } from 'zod';
import type { ClusterFacts } from '@/lib/model/facts';
import { SECOND } from '@/lib/text';
import type { Connection } from '@/server/kube/connection';
import { readJson } from '@/server/kube/response';

const ACCEPT = ['v2', 'v2beta1']
  .map((version) => `application/json;g=apidiscovery.k8s.io;v=${version};as=APIGroupDiscoveryList`)
  .join(',');
const EVERY_MS = 20 * SECOND;
/** The API server needs a moment to take in a new CRD or APIService. */
const AFTER_CHANGE_MS = SECOND;
const TIMEOUT_MS = 10 * SECOND;

const Kind = z
  .object({ group: z.string().default(''), version: z.string().default(''), kind: z.string().default('') })
  .prefault({});
const Resource = z.object({
  resource: z.string(),
  responseKind: Kind,
  scope: z.string().optional(),
  subresources: z.array(z.object({ subresource: z.string(), responseKind: Kind })).default([]),
});
const Document = z.object({
  items: z.array(
    z.object({
      metadata: z.object({ name: z.string().default('') }).prefault({}),
      versions: z
        .array(
          z.object({ version: z.string(), freshness: z.string().optional(), resources: z.array(Resource).default([]) }),
        )
        .default([]),
    }),
  ),
});

type Apis = Map<string, ClusterFacts['api']>;

function apisOf(document: z.infer<typeof Document>): Apis {
  const apis: Apis = new Map();
  for (const { metadata, versions } of document.items) {
    for (const { version, freshness, resources } of versions) {
      apis.set(`${metadata.name}/${version}`, {
        stale: freshness === 'Stale',
        resources: resources.map(({ resource, responseKind, scope, subresources }) => ({
          name: resource,
          kind: responseKind.kind,
          namespaced: scope === 'Namespaced',
          subresources: subresources.map((each) => ({ name: each.subresource, ...each.responseKind })),
        })),
      });
    }
  }
  return apis;
}

/** Keeps aggregated discovery current. It cannot be watched, but an unchanged document costs only a 304. */
export class ApiDiscovery {
  /** Undefined until the first attempt has ended. */
  apis: Apis | undefined;
  private readonly documents = new Map<string, { etag: string; apis: Apis }>();
  private readonly stopping = new AbortController();
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private confirming: Promise<void> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly onChange: () => void,
  ) {
    void this.read();
  }

  refreshSoon(delayMs = AFTER_CHANGE_MS): void {
    if (this.stopping.signal.aborted || performance.now() + delayMs >= this.dueAt) return;
    this.dueAt = performance.now() + delayMs;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => void this.read(), delayMs);
  }

  /** A stale entry is read again first, so that our old copy cannot outlast the fault. */
  async isStale(groupVersion: string): Promise<boolean> {
    if (!this.apis?.get(groupVersion)?.stale) return false;
    this.confirming ??= this.read().finally(() => {
      this.confirming = undefined;
    });
    await this.confirming;
    return this.apis.get(groupVersion)?.stale ?? false;
  }

  stop(): void {
    this.stopping.abort();
    clearTimeout(this.timer);
  }

  private async read(): Promise<void> {
    this.dueAt = Infinity;
    // A failure leaves the last document in place. The heartbeat reports an API server that is away.
    const changed = await Promise.all(['/api', '/apis'].map((path) => this.fetch(path).catch(() => false)));
    if (this.stopping.signal.aborted) return;
    if (!this.apis || changed.includes(true)) {
      this.apis = new Map([...this.documents.values()].flatMap(({ apis }) => [...apis]));
      this.onChange();
    }
    this.refreshSoon(EVERY_MS);
  }

  private async fetch(path: string): Promise<boolean> {
    const response = await this.connection.request(path, {
      headers: { accept: ACCEPT, 'accept-encoding': 'gzip', 'if-none-match': this.documents.get(path)?.etag ?? '' },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.statusCode === 304) {
      response.resume();
      return false;
    }
    this.documents.set(path, {
      etag: response.headers.etag ?? '',
      apis: apisOf(Document.parse(await readJson(response))),
    });
    return true;
  }
}
