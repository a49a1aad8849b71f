import { eventually, type PodBackend, type Sandbox, type Served, type Target } from '@/e2e/lab';
import type { TargetReport } from '@/lib/wire/health';
import type { Rollout } from '@/lib/wire/rollout';
import { SCENARIOS, type Scenario, type ScenarioName, type Stage } from './scenarios';

export interface Played {
  backend: PodBackend;
  target: Target;
  /** When the story itself began, after its set-up. */
  since: number;
  /** Absent for a scenario that changes no pod. */
  rollout?: Rollout;
}

/** Plays a scenario in front of a running dashboard, and waits for what it makes of it. */
export async function play(name: ScenarioName, sandbox: Sandbox, hookline: Served): Promise<Played> {
  return perform(SCENARIOS[name], await SCENARIOS[name].setUp(sandbox, name), hookline);
}

/** The same, for a scenario that is already set up. */
export async function perform(scenario: Scenario, { backend, play }: Stage, hookline: Served): Promise<Played> {
  const id = `service/${backend.namespace}/${backend.name}/443`;
  const rollouts = async () =>
    (await hookline.json<{ rollouts: Rollout[] }>(`/api/v1/rollouts?backend=${id}`)).rollouts;

  if ((await backend.pods()).length > 0) {
    await eventually(
      async () => {
        const { targets } = await hookline.json<{ targets: TargetReport[] }>('/api/v1/targets');
        const own = targets.find((target) => target.backend === id);
        const running = (await rollouts()).find(({ end }) => end === null);
        if (own?.status !== 'serving' || running) throw new Error(`Not at rest: ${JSON.stringify({ own, running })}`);
      },
      { everyMs: 500 },
    );
  }
  const earlier = new Set((await rollouts()).map((rollout) => rollout.id));
  const since = Date.now();
  const target = await play();
  if (!scenario.verdict) return { backend, target, since };

  const rollout = await eventually(
    async () => {
      const latest = (await rollouts()).findLast((each) => !earlier.has(each.id));
      const told = latest?.findings.some(({ code }) => code === scenario.code);
      if (latest && (scenario.verdict === 'held-up' ? told : latest.end !== null)) return latest;
      throw new Error(`${backend.name} has no verdict: ${JSON.stringify(latest)}`);
    },
    { everyMs: 500 },
  );
  return { backend, target, since, rollout };
}
