import { configurationDifferences } from '@/lib/changes/differences';
import { getOrCreate, groupBy } from '@/lib/collections';
import { failedCalls, isSlow } from '@/lib/health/judgement';
import type { Journal } from '@/server/journal';
import { attribute, type Candidate, probesSawFailure } from './attribution';
import { counterKey, noCounts } from './counters';
import type { Window } from './servers';
import { Tally } from './tally';

/** Two minutes at the quick pace. A failure that has lasted so long is known, and needs no close watch. */
const CLOSELY_WATCHED_READS = 24;

export interface News {
  /** The next read should come soon. */
  urgent: boolean;
  /** Backends with failures that no probe saw. */
  unexplained: Set<string>;
}

/** Writes what the API servers counted into the journal, target by target. */
export class Recorder {
  private readonly tallies = new Map<string, Tally>();

  constructor(private readonly journal: Journal) {}

  record(window: Window, now: number, isChanging: (backend: string) => boolean): News {
    const news: News = { urgent: false, unexplained: new Set() };
    const current = new Set<string>();
    for (const [key, candidates] of groupBy(this.candidates(window.since, now), ({ target }) => counterKey(target))) {
      const counts = window.counts.get(key) ?? noCounts();
      for (const [candidate, share] of attribute(counts, candidates, window.since, now)) {
        const { history, target } = candidate;
        // One that is gone only takes its share of the blame with it.
        if (!history.facts.tables.target.get(target.id)?.at(now)) continue;
        const id = `${history.id} ${target.id}`;
        current.add(id);
        const table = history.facts.tables.calls;
        const before = table.get(target.id)?.at(window.at);
        getOrCreate(this.tallies, id, () => this.newTally(history.id, target.id)).take(window, share, {
          target,
          changing: isChanging(history.id),
          isOvertaken: (since) => isOvertaken(candidate, since, now),
        });
        const calls = table.get(target.id)?.at(window.at);
        if (!calls || calls === before) continue;
        const failed = failedCalls(calls) > 0;
        news.urgent ||= failed
          ? calls.failingReads < CLOSELY_WATCHED_READS
          : isSlow(calls, target) && !(before && isSlow(before, target));
        if (failed && !calls.explained) news.unexplained.add(history.id);
      }
    }
    this.end(window.at, current);
    return news;
  }

  /** Ends every fact but these. */
  end(at: number, kept: ReadonlySet<string> = new Set()): void {
    for (const [id, tally] of this.tallies) {
      if (kept.has(id)) continue;
      tally.end(at);
      this.tallies.delete(id);
    }
  }

  private newTally(backend: string, target: string): Tally {
    return new Tally((at, calls) => this.journal.put(at, backend, 'calls', target, calls));
  }

  private candidates(since: number, now: number): Candidate[] {
    return [...this.journal.fold.backends.values()].flatMap((history) =>
      history.facts.tables.target.sorted().flatMap(([, series]) => {
        const forms = series.between(since, now).flatMap(({ value }) => (value.dormant || value.api ? [] : [value]));
        const target = forms.at(-1);
        return target ? [{ history, target, forms }] : [];
      }),
    );
  }
}

/** The probes have taken the failure over, or what failed has since been changed, replaced or restarted. */
function isOvertaken(candidate: Candidate, since: number, now: number): boolean {
  const { target, endpoint, pod } = candidate.history.facts.tables;
  const edits = target.get(candidate.target.id)?.changes(since, now) ?? [];
  return (
    probesSawFailure(candidate, since, now) ||
    edits.some(
      ({ before, after }) => before.bundle.id !== after.bundle.id || configurationDifferences(before, after).length > 0,
    ) ||
    [...endpoint.values()].some((series) => series.at(since) && !series.at(now)) ||
    [...pod.values()].some((series) => (series.at(now)?.restarts ?? 0) > (series.at(since)?.restarts ?? Infinity))
  );
}
