import { getOrCreate, groupBy } from '@/lib/collections';
import { CLUSTER, IN_CLUSTER, type Observer, SINGLE } from '@/lib/model/facts';
import { backendId } from '@/lib/model/target';
import { SECOND } from '@/lib/text';
import { CallsReader } from '@/server/calls/reader';
import type { Clock } from '@/server/clock';
import type { Journal } from '@/server/journal';
import type { Connection } from '@/server/kube/connection';
import { type Heartbeat, type Reachability, startHeartbeat } from '@/server/kube/heartbeat';
import { GRACE_MS } from '@/server/kube/watch';
import type { Declared } from '@/server/objects/targets';
import { Probing, type ProbingOptions } from '@/server/prober/probing';
import { Backend, retire } from './backend';
import { CasualtyFollower } from './casualty-follower';
import { ClusterFollower } from './cluster-follower';
import { coalesced, WatchPool } from './watch-pool';

/** After the API server was away, the time that reconnected watches get to deliver what they missed. */
const CATCH_UP_MS = 700;

/** Watches the cluster, probes each backend, and writes all that it sees into the journal. */
export class Collector {
  readonly backends = new Map<string, Backend>();
  readonly probing: Probing;
  readonly pool: WatchPool;
  readonly calls: CallsReader | undefined;
  /** The API server's first answer, or its first failure. */
  readonly firstContact: Promise<Reachability>;
  /** Whether the first sync is done. It stays so while the API server is away. */
  hasSynced = false;
  /** They start with the API server's first answer. */
  private followers: { cluster: ClusterFollower; casualties: CasualtyFollower } | undefined;
  private readonly heartbeat: Heartbeat;
  private readonly ticker: NodeJS.Timeout;
  private reach: Reachability | undefined;
  private catchingUp: NodeJS.Timeout | undefined;
  private stopped = false;

  constructor(
    private readonly connection: Connection,
    private readonly journal: Journal,
    private readonly clock: Clock,
    private readonly options: ProbingOptions,
  ) {
    // Stored facts stand until we see otherwise, except for those that only a running collector can vouch for.
    const at = clock.now();
    for (const id of journal.fold.backends.keys())
      retire(journal, at, id, ['sight', 'probe', 'pace', 'calls', 'chain', 'trust']);
    this.probing = new Probing(connection, journal, clock, options);
    journal.put(at, CLUSTER, 'counters', SINGLE, null);
    if (options.countsCalls)
      this.calls = new CallsReader(this.probing, (id, time) => this.backends.get(id)?.prober.recheckProxy(time));
    this.pool = new WatchPool(connection);
    let contacted: (reach: Reachability) => void = () => {};
    this.firstContact = new Promise((resolve) => {
      contacted = resolve;
    });
    this.heartbeat = startHeartbeat(connection, (reach) => {
      contacted(reach);
      this.onReach(reach);
    });
    clock.onGap = (from) => this.onGap(from);
    clock.onPause = (from, to) => {
      for (const { prober } of this.backends.values()) prober.missed(from, to);
    };
    this.ticker = setInterval(() => {
      for (const { prober } of this.backends.values()) prober.tick(clock.now());
    }, SECOND);
  }

  get isLive(): boolean {
    return this.journal.fold.present?.state === 'live';
  }

  /** Whether the API server went away before the first sync. After that, a stale spell may well pass. */
  get isCutOff(): boolean {
    return !this.hasSynced && this.journal.fold.present?.state === 'stale';
  }

  /** Whether every target has its verdict. */
  get isSettled(): boolean {
    return this.isLive && [...this.backends.values()].every(({ isSettled }) => isSettled);
  }

  stop(): void {
    if (this.stopped) return;
    const at = this.clock.now();
    this.observe(at, 'off');
    this.stopped = true;
    clearInterval(this.ticker);
    clearTimeout(this.catchingUp);
    this.heartbeat.stop();
    this.calls?.stop();
    this.followers?.cluster.stop();
    this.followers?.casualties.stop();
    for (const backend of this.backends.values()) backend.stop(at);
  }

  private follow(): void {
    const refresh = coalesced(() => this.refresh());
    const cluster = new ClusterFollower(this.connection, this.pool, this.journal, refresh);
    const casualties = new CasualtyFollower(this.pool, this.journal, this.clock, () => this.isLive, refresh);
    this.followers = { cluster, casualties };
    this.probing.isStale = (groupVersion) => cluster.discovery.isStale(groupVersion);
  }

  private refresh(): void {
    const cluster = this.followers?.cluster;
    if (this.stopped || !this.reach?.reachable || this.catchingUp || !cluster || cluster.syncing) return;
    const at = this.clock.now();
    if (cluster.trouble) {
      this.heartbeat.check();
      this.goStale(Date.now() - GRACE_MS, cluster.trouble);
      return;
    }
    if (!this.hasSynced) this.probing.locate(cluster.onNode);
    this.hasSynced = true;
    const { declared, nodesChanged } = cluster.publish(at);
    if (declared) this.declare(at, declared);
    if (nodesChanged && this.isLive) for (const { prober } of this.backends.values()) prober.nodesChanged(at);
    this.observe(at, 'live');
  }

  private declare(at: number, declared: Declared[]): void {
    const wanted = groupBy(declared, ({ target }) => backendId(target.address));
    for (const id of this.journal.fold.backends.keys()) {
      if (wanted.has(id)) continue;
      this.backends.get(id)?.stop(at);
      this.backends.delete(id);
      retire(this.journal, at, id);
    }
    for (const [id, group] of wanted) {
      const address = group[0]?.target.address;
      if (address)
        getOrCreate(this.backends, id, () => new Backend(address, this.pool, this.probing)).declare(at, group);
    }
  }

  private onReach(reach: Reachability): void {
    const wasAway = this.reach?.reachable === false;
    this.reach = reach;
    if (!reach.reachable) this.goStale(reach.since, reach.message);
    else if (!this.followers) this.follow();
    else if (wasAway) this.catchUp();
    else this.refresh();
  }

  /** What we saw since the API server's last sign of life, by the system's clock, may already have been out of date. */
  private goStale(lastSign: number, message: string): void {
    const since = Math.max(lastSign, this.pool.deliveredAt + 1);
    this.observe(this.clock.now() - Math.max(0, Date.now() - since), 'stale', message);
  }

  private onGap(from: number): void {
    if (!this.hasSynced) return;
    this.observe(from, 'off', 'Hookline was suspended, or the clock jumped.');
    this.heartbeat.check();
    if (this.reach?.reachable === false) this.observe(this.clock.now(), 'stale', this.reach.message);
    else this.catchUp();
  }

  private catchUp(): void {
    this.connection.reset();
    this.pool.nudge();
    clearTimeout(this.catchingUp);
    this.catchingUp = setTimeout(() => {
      this.catchingUp = undefined;
      this.refresh();
    }, CATCH_UP_MS);
  }

  private observe(since: number, state: Observer['state'], message?: string): void {
    if (this.stopped) return;
    const last = this.journal.fold.observer.entries.at(-1);
    const { outageAttempts, outageSpacing } = this.options.settings;
    const wasLive = this.isLive;
    this.journal.put(
      Math.max(since, (last?.at ?? 0) + Number(last?.value?.state !== state && state !== 'live')),
      CLUSTER,
      'observer',
      SINGLE,
      {
        state,
        message,
        context: this.connection.podNamespace === undefined ? this.connection.context : IN_CLUSTER,
        version: this.reach?.reachable ? this.reach.version : last?.value?.version,
        denied: this.followers ? [...this.followers.cluster.denied, ...this.followers.casualties.denied] : [],
        outageAfterMs: (outageAttempts - 1) * outageSpacing,
      },
    );
    if (wasLive === this.isLive) return;
    const at = Math.max(since, this.clock.now());
    this.probing.isPaused = !this.isLive;
    if (!this.isLive) this.calls?.pause(at);
    for (const { prober } of this.backends.values()) {
      if (this.isLive) prober.resume(since);
      else prober.pause(at);
    }
  }
}
