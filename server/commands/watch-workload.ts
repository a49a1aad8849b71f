import { equal } from '@/lib/equal';
import type { Workload } from '@/lib/model/workload';
import type { Subject } from '@/lib/rollout/watched';
import type { SharedWatch } from '@/server/collector/watch-pool';
import type { Live } from '@/server/live';
import { daemonSetOf, deploymentOf, statefulSetOf } from '@/server/objects/workloads';
import { UserError } from '@/server/user-error';

const KINDS = [
  { kind: 'Deployment', resource: 'deployments', short: 'deploy', trim: deploymentOf },
  { kind: 'StatefulSet', resource: 'statefulsets', short: 'sts', trim: statefulSetOf },
  { kind: 'DaemonSet', resource: 'daemonsets', short: 'ds', trim: daemonSetOf },
];
const API = 'apis/apps/v1';

export interface WorkloadName {
  type: (typeof KINDS)[number];
  name: string;
}

/** As kubectl spells them: deploy/x, Deployment/x, deployments.apps/x, deployment.v1.apps/x. */
export function parseWorkload(text: string): WorkloadName {
  const [spelling = '', name = '', ...more] = text.split('/');
  if (!name || more.length > 0) {
    throw new UserError(`Name the workload as KIND/NAME, such as deploy/webhook, not ${JSON.stringify(text)}.`);
  }
  const word = spelling.toLowerCase().replace(/(\.v1)?\.apps$/, '');
  const type = KINDS.find(({ kind, resource, short }) => [kind.toLowerCase(), resource, short].includes(word));
  if (!type) {
    throw new UserError(`The kind must be deployment, statefulset or daemonset, not ${JSON.stringify(spelling)}.`);
  }
  if (!/^[a-z0-9]([-.a-z0-9]{0,251}[a-z0-9])?$/.test(name)) {
    throw new UserError(`${JSON.stringify(name)} cannot be the name of a ${type.kind}.`);
  }
  return { type, name };
}

/** One workload, whether or not it exists yet or any target leads to it. */
export class WatchedWorkload {
  readonly subject: Subject;
  readonly watch: SharedWatch<Workload>;

  constructor(
    private readonly live: Live,
    private readonly named: WorkloadName,
    namespace: string,
  ) {
    const { kind, resource, trim } = named.type;
    this.subject = { namespace, owner: `${kind}/${named.name}` };
    this.watch = live.collector.pool.follow<never, Workload>({ api: API, resource, namespace, trim }, () => {});
  }

  get current(): Workload | undefined {
    return this.watch.named(this.named.name)[0];
  }

  /** Whether the API server says what the watch says. One that has stalled would hide the rollout. */
  async isCurrent(): Promise<boolean> {
    const { type, name } = this.named;
    const path = `/${API}/namespaces/${this.subject.namespace}/${type.resource}?fieldSelector=metadata.name%3D${name}`;
    const list = await this.live.connection.json<{ items: never[] }>(path).catch(() => undefined);
    const agrees = list !== undefined && equal(list.items.map(type.trim)[0], this.current);
    if (!agrees) this.live.collector.pool.nudge();
    return agrees;
  }
}
