import { failedCalls } from '../../health/judgement';
import type { Fix } from '../../model/finding';
import { duration } from '../../text';
import { kubectl } from '../rule';
import { webhookFix } from '../webhook-patches';
import { type Explainers, type Failure, logsCommand, who } from './explanation';
import { editCommand } from './service';

function counted({ state, target, history, now }: Failure): string | undefined {
  const calls = state.calls.get(target.id);
  const readAt = history.facts.tables.calls.get(target.id)?.entryAt(now)?.at ?? now;
  return (
    calls &&
    `The API server counted ${failedCalls(calls)} of ${calls.total} calls failing in ${duration(readAt - calls.since)}.`
  );
}

/** Counters do not say which pod failed, so any one's log is a start. */
function anyLogs(failure: Failure): string | undefined {
  const pods = [...failure.state.pod].map(([key, { name }]) => ({ key, name, isPod: true }));
  return logsCommand(failure.affected.length > 0 ? failure : { ...failure, affected: pods });
}

function pathFix(failure: Failure): Fix {
  const { address, history, now, target } = failure;
  const health = history.derived().health.get(target.id);
  const served = history.facts.tables.target
    .get(target.id)
    ?.between(-Infinity, now)
    .findLast(({ value, end }) => value.path !== target.path && health?.at(end - 1)?.status === 'serving')?.value.path;
  if (served === undefined || !target.admission || address.type !== 'service') {
    return {
      text: 'Correct the path, or run the version that serves it. After an upgrade or a rollback, the configuration and the pods may differ.',
      command: editCommand(failure),
    };
  }
  const text = `It served on ${served} until the path was changed. Change it back, or run the version that serves the new one.`;
  return webhookFix(failure, target, text, { clientConfig: { service: { path: served } } });
}

export const HANDLER_FAILURES: Explainers = {
  'path-not-found': (failure) => ({
    step: 'handler',
    summary: `${who(failure)} answers 404 on ${failure.target.path}.`,
    fix: pathFix(failure),
  }),

  'handler-timeout': (failure) => ({
    step: 'handler',
    summary: `${who(failure)} does not reply on ${failure.target.path} within ${failure.target.timeoutSeconds} s.`,
    fix: {
      text: 'Find what the handler waits for: a dependency, a lock, or CPU under its limit.',
      command: anyLogs(failure),
    },
  }),

  'handler-not-ready': (failure) => ({
    step: 'handler',
    summary: `${who(failure)} is Ready, but its handler is not.`,
    observed: failure.affected.length === 0 ? counted(failure) : undefined,
    fix: {
      text: 'Read what the handler lacks, and make the readiness endpoint fail until it can answer.',
      command: anyLogs(failure),
    },
  }),

  'invalid-response': (failure) => ({
    step: 'handler',
    summary: `${who(failure)} gives replies on ${failure.target.path} that the API server rejects.`,
    fix: {
      text: "Reply with HTTP 200 and a review of the request's apiVersion and kind, whose response repeats the request's uid.",
      command: anyLogs(failure),
    },
  }),

  'discovery-failing': (failure) => {
    const { group = '', version = '', available } = failure.target.api ?? {};
    const claim = available ? ` Its condition says Available=${available.status} (${available.reason}).` : '';
    return {
      step: 'apiserver',
      summary: `Discovery of ${group}/${version} fails through the API server.`,
      observed: `GET /apis/${group}/${version}: ${failure.fault.detail}.${claim}`,
      fix: {
        text: `Read the log of ${who(failure)}. If no request arrives there, open its port to the control plane.`,
        command: anyLogs(failure) ?? kubectl(failure, 'get', '--raw', `/apis/${group}/${version}`),
      },
    };
  },

  'discovery-stale': (failure) => {
    const { group = '', version = '' } = failure.target.api ?? {};
    return {
      step: 'apiserver',
      summary: `The API server's discovery data for ${group}/${version} is stale, so kubectl and Helm cannot find its resources.`,
      observed: 'Aggregated discovery gives "freshness: Stale": its last fetch from this API failed.',
      fix: {
        text: 'The API server fetches again within a minute. If it stays stale, check that the server answers /apis, and does so within 5 s.',
        command: anyLogs(failure),
      },
    };
  },

  'calls-failing': (failure) => ({
    step: 'apiserver',
    summary: `The API server's calls to ${failure.target.name} fail, though no probe does.`,
    observed: counted(failure),
    fix: {
      text: 'Test the handler with a review, and read its log. If no call arrives, a firewall stops the API server.',
      command: anyLogs(failure),
    },
  }),

  'failing-open': (failure) => ({
    step: 'apiserver',
    summary: `The API server's calls to ${failure.target.name} fail and are skipped, though no probe fails.`,
    observed: counted(failure),
    fix: {
      text: 'Test the handler with a review, and read its log. Then check what was admitted meanwhile.',
      command: anyLogs(failure),
    },
  }),

  'sample-failing': (failure) => ({
    step: 'apiserver',
    summary: `The sample write fails at ${failure.target.name}, though no probe does.`,
    fix: {
      text: 'While pods stop, this is a call lost on an open connection: answer with "Connection: close" while draining.',
      command: anyLogs(failure),
    },
  }),
};
