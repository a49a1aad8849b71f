import { maxBy } from '../collections';
import type { Stretch } from '../fold/series';
import { failedCalls, type Health } from '../health/judgement';
import { isFailing } from '../model/finding';
import { backendId, type Target } from '../model/target';
import { type BackendReport, Scene, type TargetReport } from '../rules/scene';
import { SECOND } from '../text';
import { LOOK_BACK_MS, type Moment } from '../views/moment';
import type { Clue } from './parse';
import { API_UNAVAILABLE, UNSAID } from './symptoms';

/** An error is logged up to a timeout after its call began, and the counters are read about 30 s after that. */
const NEAR_MS = 45 * SECOND;

/** What Hookline saw of a target, at the moment that best accounts for an error. */
export interface Sighting {
  at: number;
  backend: BackendReport;
  report: TargetReport;
  /** The failure that the moment lies in, if it had to be looked for. */
  failure?: Stretch<Health>;
}

export function sightingIn(scene: Scene, { id, address }: Target): Sighting | undefined {
  const backend = scene.backend(backendId(address));
  const report = backend?.targets.find(({ target }) => target.id === id);
  return backend && report && { at: scene.at, backend, report };
}

/** Whether a finding can lead to the error's words. Some words fit any failure. */
export function accountsFor({ fault, denial }: Clue, code: string | undefined): boolean {
  if (!fault) return code === 'handler-not-ready' && !denial?.forbidden;
  return fault === UNSAID || fault === API_UNAVAILABLE || fault.codes.includes(code ?? '');
}

/** At the text's time, or in the failure nearest to it. With no time: now, or in the last hour's latest such failure. */
export function sightingFor(clue: Clue, target: Target, { fold, scene }: Moment, timed: boolean): Sighting | undefined {
  const direct = sightingIn(scene, target);
  const { at } = scene;
  if (!direct || isFailing(direct.report.health.status) || (!clue.fault && !timed)) return direct;
  // Of a fault that probes cannot see, only real calls that pass show that it is over.
  const calls = direct.backend.state.calls.get(target.id);
  const passes = calls !== undefined && !calls.sharedWith && failedCalls(calls) === 0;
  const hidden = clue.fault?.seenBy !== 'probes';
  if (!timed && hidden && !passes) return direct;
  const [from, to] = timed ? [at - NEAR_MS, at + NEAR_MS] : [at - LOOK_BACK_MS, at];
  const stretches = direct.backend.history.derived().health.get(target.id)?.between(from, to) ?? [];
  const fitting = stretches.filter(
    ({ start, end, value }) =>
      end > start && isFailing(value.status) && (accountsFor(clue, value.code) || ((timed || hidden) && value.counted)),
  );
  const failure = maxBy(fitting, ({ start, end }) => -Math.max(start - at, at - end));
  const found = failure && sightingIn(new Scene(fold, Math.min(Math.max(at, failure.start), failure.end - 1)), target);
  return found ? { ...found, failure } : direct;
}
