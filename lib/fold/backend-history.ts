import { getOrCreate } from '../collections';
import { BACKEND_FACTS, type BackendFacts, type Observation, type Observer } from '../model/facts';
import { isFailing } from '../model/finding';
import type { Address } from '../model/target';
import { episodesOf } from '../rollout/episodes';
import { Derivation, WHOLE_BACKEND } from './derivation';
import { Ledger } from './ledger';
import type { Series } from './series';

/** One backend's facts over time, and what follows from them. */
export class BackendHistory {
  readonly facts = new Ledger<BackendFacts>(BACKEND_FACTS);
  /** Known from its first target on. */
  address: Address | undefined;
  /** Rises with each change. */
  version = 0;
  private readonly derivations = new Map<string, Derivation>();

  constructor(
    readonly id: string,
    readonly observer: Series<Observer>,
    public floor: number,
  ) {}

  apply(observation: Observation): void {
    const { at, kind, key, value } = observation;
    if (observation.kind === 'target') this.address ??= observation.value?.address;
    this.facts.set(kind as keyof BackendFacts, key, at, value as BackendFacts[keyof BackendFacts] | null);
    this.touch(at);
  }

  /** Marks all that was derived from a time on as out of date. */
  touch(at: number): void {
    this.version++;
    for (const derivation of this.derivations.values()) derivation.invalidate(at);
  }

  /** Statuses and lanes over time, for all of its targets or as one of them sees the backend. */
  derived(target = WHOLE_BACKEND): Derivation {
    return getOrCreate(this.derivations, target, () => new Derivation(this, target)).catchUp();
  }

  forget(time: number, limit: number): void {
    const whole = this.derived();
    const health = whole.health.get(WHOLE_BACKEND)?.entries ?? [];
    const lastCalm = health.findLast(({ at, value }) => at <= time && !isFailing(value?.status));
    const failingSince = health.find(({ at }) => at > (lastCalm?.at ?? -Infinity))?.at ?? Infinity;
    const episode = episodesOf(this, time).find(({ end }) => end === undefined);
    const began = Math.min(failingSince, episode?.start ?? Infinity);
    // One moment more, to keep what was last seen before the change that began it.
    const keepFrom = began > time ? time : (whole.progress.between(-Infinity, began - 1).at(-1)?.end ?? began) - 1;
    this.floor = Math.max(this.floor, limit, keepFrom);
    this.facts.forget(this.floor);
    whole.forget(this.floor);
    for (const target of this.derivations.keys()) if (target !== WHOLE_BACKEND) this.derivations.delete(target);
    this.version++;
  }
}
