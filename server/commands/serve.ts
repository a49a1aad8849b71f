import { takesRequests } from '@/lib/model/target';
import type { Subject } from '@/server/http/api';
import { runDashboard } from '@/server/http/dashboard';
import { type Live, reviewPolicy, startLive } from '@/server/live';
import type { Settings } from '@/server/settings';
import { History } from '@/server/store/history';
import { demoIfNoCluster } from './demo';

function subjectOf({ connection, source, collector, journal, clock, stop }: Live): Subject {
  return {
    connection,
    source,
    stop,
    isReady: () => collector.hasSynced,
    subscribe: (listener) => void journal.subscribe(listener),
    review(id) {
      const at = clock.now();
      for (const backend of collector.backends.values()) {
        const target = journal.table(backend.id, 'target')?.get(id)?.at(at);
        if (!target) continue;
        if (!takesRequests(target) || target.dormant) return `${id} takes no reviews.`;
        backend.prober.review(at, id);
        return undefined;
      }
      return `There is no target ${id}.`;
    },
  };
}

export async function serve(settings: Settings): Promise<number> {
  await runDashboard(settings, () =>
    startLive({ settings, countsCalls: true, reviews: reviewPolicy(settings, 'always', false) }, (connection) =>
      History.open(connection, settings),
    ).then(subjectOf, (error: unknown) => demoIfNoCluster(error, settings)),
  );
  return 0;
}
