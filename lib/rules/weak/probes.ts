import { resolvePort } from '../../health/endpoints';
import type { Finding } from '../../model/finding';
import { type KubeletProbe, ownerKey } from '../../model/workload';
import { allowanceOf } from '../../rollout/startup';
import { describeBudget } from '../ahead/startup-budget';
import { containerFix, readinessOnPortFix, type Server, serversOf, waitForPortFix } from '../patches';
import type { BackendRule, Setup } from '../rule';

const ADVICE = { severity: 'advice', step: 'endpoints' } as const;

export function describeProbe(probe: KubeletProbe): string {
  if (probe.type === 'exec') return 'a command';
  return probe.type === 'http'
    ? `GET ${probe.path} on port ${probe.port}`
    : `${probe.type.toUpperCase()} port ${probe.port}`;
}

function probesOf({ container }: Server): { name: string; probe: KubeletProbe }[] {
  return (['readiness', 'startup', 'liveness'] as const).flatMap((name) => {
    const probe = container[name];
    return probe ? [{ name, probe }] : [];
  });
}

function onWebhookPort(probe: KubeletProbe | undefined, { workload, port }: Server): boolean {
  return resolvePort(probe?.port, workload.containers) === port;
}

function eachServer(rule: (backend: Setup, server: Server) => Finding[]): BackendRule<Setup> {
  return (backend) => serversOf(backend).flatMap((server) => rule(backend, server));
}

export const noReadinessProbe = eachServer((backend, server) =>
  server.container.readiness || server.container.startup
    ? []
    : [
        {
          ...ADVICE,
          code: 'no-readiness-probe',
          summary: `${ownerKey(server.workload)} has no readiness probe.`,
          observed: `The container ${server.container.name} has neither a readiness nor a startup probe.`,
          consequence: 'Each new pod gets calls as soon as it starts, before it can answer.',
          fix: readinessOnPortFix(backend, server),
        },
      ],
);

/** A health path on another port is usual, and often does check the webhook server. These two cannot. */
export const shallowReadinessProbe = eachServer((backend, server) => {
  const { readiness, startup } = server.container;
  if (!readiness || onWebhookPort(readiness, server) || onWebhookPort(startup, server)) return [];
  if (readiness.type !== 'tcp' && readiness.path !== '/metrics') return [];
  return [
    {
      ...ADVICE,
      code: 'shallow-readiness-probe',
      summary: `The readiness probe of ${ownerKey(server.workload)} says nothing about its webhook server.`,
      observed: `It checks ${describeProbe(readiness)}. Calls go to port ${server.port}.`,
      consequence: 'A pod can be Ready before it can answer.',
      fix: waitForPortFix(backend, server),
    },
  ];
});

export const probeOnVersionedPath = eachServer((backend, server) =>
  probesOf(server)
    .filter(
      ({ probe }) =>
        onWebhookPort(probe, server) && /(validat|mutat|conver).*\bv\d+((alpha|beta)\d+)?\b/.test(probe.path ?? ''),
    )
    .map(({ name, probe }) => ({
      ...ADVICE,
      code: 'probe-on-versioned-path',
      summary: `The ${name} probe of ${ownerKey(server.workload)} is tied to a versioned webhook path.`,
      observed: `It checks ${describeProbe(probe)}.`,
      consequence: 'When that API version goes, the path answers 404 and no pod passes the probe.',
      fix: name === 'readiness' ? readinessOnPortFix(backend, server) : { text: 'Point it at a health path.' },
    })),
);

export const probeTimeoutExceedsPeriod = eachServer((backend, server) =>
  probesOf(server)
    .filter(({ probe }) => probe.timeoutSeconds > probe.periodSeconds)
    .map(({ name, probe }) => {
      const failureThreshold = Math.ceil((probe.failureThreshold * probe.periodSeconds) / probe.timeoutSeconds);
      return {
        ...ADVICE,
        code: 'probe-timeout-exceeds-period',
        summary: `The ${name} probe of ${ownerKey(server.workload)} has a timeout longer than its period.`,
        observed: `A timeout of ${probe.timeoutSeconds} s, a period of ${probe.periodSeconds} s and ${probe.failureThreshold} failures allow ${describeBudget(allowanceOf(probe))}.`,
        consequence: 'Attempts that time out run back to back, so the time allowed depends on how they fail.',
        fix: containerFix(backend, server, 'Make the period as long as the timeout.', {
          [`${name}Probe`]: { periodSeconds: probe.timeoutSeconds, failureThreshold },
        }),
      };
    }),
);
