import { identityOf, PodBackend, type PodOptions, remove, type Sandbox, sleep, Target, type Traffic } from '@/e2e/lab';
import { summarise } from '@/e2e/lab/ground-truth';
import type { Kind } from '@/e2e/lab/target';
import { direct } from '@/server/certs/testing/pki';
import { applying, fileOf, watch } from './watching';

export interface Case {
  name: string;
  /** Any of these may lead the findings. Without any, every pod in rotation serves throughout. */
  causes?: string[];
  /** Absent for a first install. */
  before?: PodOptions;
  after?: PodOptions;
  kind?: Kind;
  flags?: string[];
  /** With --sample. Each of these has one pod at a time, so that the client's failures are unbroken. */
  sampled?: boolean;
  /** By default `kubectl apply` of `after`. */
  command?(backend: PodBackend): string[] | Promise<string[]>;
}

// Every call dials anew, so that the API server's pool hides no pod from the client.
const PLAIN = { closeConnections: true };
const SOUND = { ...PLAIN, drainMs: 5000 };
const LATE_MS = 8000;
const sound = (options: PodOptions = {}): PodOptions => ({ ...options, behaviour: { ...SOUND, ...options.behaviour } });
const slowStart = sound({ behaviour: { listenAfterMs: 2000 } });
const listensLate = sound({ behaviour: { ready: 'always', listenAfterMs: LATE_MS } });
const syncsLate = sound({ behaviour: { ready: 'listening', syncAfterMs: LATE_MS } });
const SURGE = { updateStrategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } } };
const FORWARD = ['--via', 'port-forward'];
const EMPTIED = ['rollout-can-empty'];

const rollout = (verb: string) => (backend: PodBackend) => [
  'kubectl',
  '-n',
  backend.namespace,
  'rollout',
  verb,
  backend.workload,
];

/** Goes from `before` to `now` unwatched, and back under watch. */
const rollBack = (now: PodOptions) => async (backend: PodBackend) => {
  await backend.rollOut(now);
  await backend.rolledOut();
  return rollout('undo')(backend);
};

const overtaking = (first: PodOptions, second: PodOptions) => (backend: PodBackend) => [
  'sh',
  '-c',
  [first, second].map((options) => applying(backend.nextManifest(options)).join(' ')).join(' && sleep 5 && '),
];

export const CASES: Case[] = [
  { name: 'an upgrade that drains', before: sound({ replicas: 2 }), after: slowStart },
  { name: 'a restart, with a sample', before: slowStart, command: rollout('restart'), sampled: true },
  { name: 'a sound rollback', before: slowStart, command: rollBack(sound()) },
  { name: 'a sound StatefulSet', before: sound({ kind: 'StatefulSet', replicas: 2 }), after: slowStart },
  { name: 'a DaemonSet that surges', before: sound({ kind: 'DaemonSet', workload: SURGE }), after: slowStart },
  { name: 'a sound first install', after: slowStart },
  {
    name: 'a stuck rollout, overtaken by a sound one',
    before: sound(),
    command: overtaking(sound({ behaviour: { ready: 'never' } }), slowStart),
  },
  { name: 'a sound APIService', kind: 'apiservice', before: sound(), after: slowStart },
  { name: 'a sound upgrade, by port-forward', kind: 'mutating', before: sound(), after: slowStart, flags: FORWARD },

  {
    name: 'Ready before it listens',
    causes: ['ready-not-serving'],
    before: sound(),
    after: listensLate,
    sampled: true,
  },
  {
    name: 'Ready before it is synced',
    causes: ['handler-not-ready'],
    before: sound({ replicas: 2 }),
    after: syncsLate,
  },
  {
    name: 'Recreate',
    causes: EMPTIED,
    before: { behaviour: PLAIN, workload: { strategy: { type: 'Recreate' } } },
    sampled: true,
  },
  { name: 'a StatefulSet of one', causes: EMPTIED, before: { kind: 'StatefulSet', behaviour: PLAIN }, sampled: true },
  { name: 'a DaemonSet on one node', causes: EMPTIED, before: { kind: 'DaemonSet', behaviour: PLAIN } },
  {
    name: 'a rollback to a bad revision',
    causes: ['ready-not-serving'],
    before: listensLate,
    command: rollBack(sound()),
  },
  { name: 'a first install that is Ready too soon', causes: ['handler-not-ready'], after: syncsLate },
  {
    name: 'a bad rollout, overtaken by a sound one',
    causes: ['cert-untrusted'],
    before: sound(),
    command: (backend) => {
      const stranger = sound({ behaviour: { identity: identityOf(direct()(backend.serverName)) } });
      const [bad, good] = [stranger, slowStart].map((options) => applying(backend.nextManifest(options)).join(' '));
      return ['sh', '-c', `${bad} && ${rollout('status')(backend).join(' ')} && ${good}`];
    },
  },
  {
    name: 'a conversion webhook that is Ready too soon',
    causes: ['handler-not-ready'],
    kind: 'conversion',
    before: sound(),
    after: syncsLate,
    sampled: true,
  },
  {
    name: 'Ready before it listens, by port-forward',
    causes: ['ready-not-serving'],
    before: sound(),
    after: listensLate,
    flags: FORWARD,
  },
  {
    name: 'Recreate, by port-forward',
    causes: EMPTIED,
    before: { behaviour: PLAIN, workload: { strategy: { type: 'Recreate' } } },
    flags: FORWARD,
  },
];

/** Runs one rollout under `hookline watch`, beside a client that knows nothing of it. */
export async function runCase(each: Case, sandbox: Sandbox, everyMs: number, maxInFlight?: number) {
  const { before, after, kind = 'validating', flags = [] } = each;
  const backend = before ? await sandbox.pods('webhook', before) : new PodBackend(sandbox.namespace, 'webhook', {});
  const target = new Target(kind, backend);
  let command: string[];
  if (before) {
    await sandbox.apply(target.manifest);
    command = (await each.command?.(backend)) ?? applying(backend.nextManifest(after));
    await target.serving();
    // kube-proxy may still know a pod of the set-up.
    await sleep(2000);
  } else {
    const service = backend.serviceManifest({ selector: { app: backend.name } });
    command = applying(service, backend.nextManifest(after), target.manifest);
    sandbox.defer(() => remove(target.manifest));
  }

  const stream = target.stream(everyMs, maxInFlight);
  sandbox.defer(() => stream.stop());
  const result = await watch(backend, command, each.sampled ? [...flags, '--sample', fileOf(target.sample)] : flags);
  const { calls } = await stream.stop();
  // No install can serve before it has a pod, so the client counts from the first call that a pod answered.
  const first = before ? 0 : calls.findIndex(({ answeredBy }) => answeredBy);
  const client: Traffic = summarise(calls.slice(first));
  return { result, client };
}
