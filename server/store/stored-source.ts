import { groupBy } from '@/lib/collections';
import { Fold } from '@/lib/fold/fold';
import { type StatusTime, statusTimes } from '@/lib/health/uptime';
import { iso } from '@/lib/text';
import { LOOK_BACK_MS } from '@/lib/views/moment';
import { pick, type Selection, type Source, TooMuch } from '@/lib/views/source';
import type { Disruption, Rollout } from '@/lib/wire/rollout';
import { floorFor } from '@/server/memory';
import { endOf, type Incidents, type IncidentType, judge, startOf } from './incidents';
import { Past } from './past';
import type { Recorder } from './recorder';
import { isDamage } from './trouble';

/** For one request: some 10 MB of JSON. */
export const MOST_INCIDENTS = 20_000;

/** The live fold and its summaries from that fold's floor on, and the store for all before. */
export class StoredSource implements Source {
  private past: Past | undefined;
  private lastNow = 0;

  constructor(
    private readonly recorder: Recorder,
    private readonly clock: () => number,
  ) {
    recorder.journal.subscribe((observation) => this.past?.notice(observation));
  }

  private get live(): Fold {
    return this.recorder.journal.fold;
  }

  now(): number {
    this.lastNow = this.clock();
    return this.lastNow;
  }

  about(): ReturnType<Source['about']> {
    const { since, problem } = this.recorder;
    return { history: { since: iso(since), problem } };
  }

  fold(from: number, to: number, backend?: string): Fold {
    const { floor } = this.live;
    const needed = Math.max(floorFor(from, to, this.live), this.recorder.since);
    if (to >= floor && needed >= floor) return this.live;
    return this.read((past) => past.fold(from, to, backend)) ?? (to >= floor ? this.live : new Fold());
  }

  disruptions(selection: Selection): Disruption[] {
    return this.incidents('disruption', selection);
  }

  rollouts(selection: Selection): Rollout[] {
    return this.incidents('rollout', selection);
  }

  statusTimes(from: number, to: number): StatusTime[] {
    const split = Math.max(from, this.live.floor);
    const stored = this.read((past) => past.statusTimes(from, Math.min(to, split))) ?? [];
    return [...stored, ...[...this.live.backends.values()].flatMap((history) => statusTimes(history, split, to))];
  }

  private incidents<Type extends IncidentType>(type: Type, selection: Selection): Incidents[Type][] {
    const { from, to, now, backend, limit = MOST_INCIDENTS + 1 } = selection;
    // A live view asks about the moment that it was just given, although the clock has moved on since.
    const present = now === this.lastNow ? now : this.now();
    const recent = [...this.live.backends.keys()]
      .filter((id) => backend === undefined || id === backend)
      .flatMap((id) => this.recorder.summaries.of(type, id, present));
    const endsBy = this.live.floor - 1;
    const stored = this.read(({ store: { incidents } }) => [
      ...incidents.find(type, { ...selection, endsBy: Math.min(now, endsBy), limit }),
      ...(now < endsBy ? incidents.find(type, { from: now + 1, to, endsBy, backend }) : []),
    ]);
    const touching = [...recent, ...(stored ?? [])].filter(
      (each) => startOf(each) <= Math.min(to, now) && Math.min(now, endOf(each)) >= from,
    );
    const underWay = touching.filter((each) => endOf(each) > now);
    const picked = pick(
      [
        ...touching.filter((each) => endOf(each) <= now),
        ...(now === present ? underWay : this.asOf(type, underWay, now)),
      ],
      selection,
    );
    if (picked.length > MOST_INCIDENTS)
      throw new TooMuch(
        `This range holds more than ${MOST_INCIDENTS.toLocaleString('en')} ${type}s. Ask for a shorter one.`,
      );
    return picked;
  }

  /** Incidents that were under way at a moment, knowing nothing of what came after it. */
  private asOf<Type extends IncidentType>(type: Type, incidents: Incidents[Type][], now: number): Incidents[Type][] {
    return [...groupBy(incidents, ({ backend }) => backend)].flatMap(([backend, known]) => {
      const fold = this.fold(now - LOOK_BACK_MS, now);
      const history = fold.backends.get(backend);
      const judged = history ? judge(type, fold, history, { from: now, now, known }) : [];
      return judged.filter(({ end, start }) => end === null && known.some((each) => each.start === start));
    });
  }

  /** Undefined while there is no store. A damaged one is given up, and `about` then says so. */
  private read<Result>(query: (past: Past) => Result): Result | undefined {
    const { store } = this.recorder;
    if (this.past?.store !== store) this.past = store && new Past(store, this.recorder);
    try {
      return this.past && query(this.past);
    } catch (error) {
      if (isDamage(error)) this.recorder.fail(error, this.now());
      throw error;
    }
  }
}
