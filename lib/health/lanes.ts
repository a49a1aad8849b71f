import type { BackendState, Endpoint } from '../model/facts';
import { hostAndPort } from '../model/target';
import type { Pod } from '../model/workload';
import type { Does, Says } from '../wire/timeline';
import type { Answer } from './answer';
import type { Judgement } from './judgement';

/** The claim beside the fact, for one pod or bare address. */
export interface LaneState {
  says: Says;
  inRotation: boolean;
  /** Absent while there is no address to probe. */
  does?: Does;
  code?: string;
  detail?: string;
}

const GRAVITY: Record<Answer['state'], number> = { serving: 0, unknown: 1, failing: 2 };

export function saysOf(pod: Pod | undefined, endpoint: Endpoint | undefined): Says {
  if (!pod) return endpoint?.inRotation ? 'ready' : 'pending';
  if (pod.terminating) return 'terminating';
  const stages = ['ready', 'started', 'initialized', 'scheduled'] as const;
  return stages.find((stage) => pod.reached[stage] !== undefined) ?? 'pending';
}

/** Each lane shows the worst that any of the given targets gets from it. */
export function lanesOf(state: BackendState, judgements: Judgement[]): Map<string, LaneState> {
  const active = judgements.filter(({ target }) => !target.dormant);
  const answerSets = new Set((active.length > 0 ? active : judgements).map(({ answers }) => answers));
  const lanes = new Map<string, LaneState>();
  for (const key of new Set([...state.pod.keys(), ...state.endpoint.keys()])) {
    const endpoint = state.endpoint.get(key);
    const lane: LaneState = { says: saysOf(state.pod.get(key), endpoint), inRotation: endpoint?.inRotation ?? false };
    let worst: Answer | undefined;
    for (const answers of answerSets) {
      const answer = answers.get(key);
      if (answer && (!worst || GRAVITY[answer.state] > GRAVITY[worst.state])) worst = answer;
    }
    if (worst) lane.does = worst.state === 'failing' && !lane.inRotation ? 'idle' : worst.state;
    if (worst && worst.state !== 'serving') Object.assign(lane, { code: worst.code, detail: worst.detail });
    lanes.set(key, lane);
  }
  return lanes;
}

export function laneName(pod: Pod | undefined, endpoint: Endpoint | undefined): string {
  return pod?.name ?? endpoint?.pod?.name ?? (endpoint ? hostAndPort(endpoint.host, endpoint.port) : 'an endpoint');
}

export function laneGroup(pod: Pod | undefined): string {
  if (!pod) return 'Endpoints';
  if (pod.owner.kind === 'Pod') return 'Pods with no controller';
  return pod.revision ? `${pod.owner.name} rev ${pod.revisionNumber ?? pod.revision}` : pod.owner.name;
}
