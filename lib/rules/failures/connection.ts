import { serverOf, waitForPortFix } from '../patches';
import { type Explainers, type Failure, logsCommand, who } from './explanation';
import { editCommand } from './service';

function portOf({ state, affected, address }: Failure): number {
  return state.endpoint.get(affected[0]?.key ?? '')?.port ?? address.port;
}

export const CONNECTION_FAILURES: Explainers = {
  'ready-not-serving': (failure) => {
    const { affected, history, state, now } = failure;
    const port = portOf(failure);
    const pod = state.pod.get(affected[0]?.key ?? '');
    const server = serverOf(failure, pod);
    const declared = server?.container.ports.map((each) => each.port) ?? [];
    const servedOnce = affected.some(({ key }) =>
      history
        .derived()
        .lanes.get(key)
        ?.entries.some(({ at, value }) => at <= now && value?.does === 'serving'),
    );
    const summary = `${who(failure)} is Ready but does not accept connections on port ${port}.`;
    const look = (text: string): ReturnType<Explainers[string]> => ({
      step: 'endpoints',
      summary,
      fix: { text, command: logsCommand(failure) },
    });
    if (failure.fault.detail.includes('localhost'))
      return look('Make the server listen on all addresses, not on localhost.');
    if (servedOnce)
      return look('It served before. Read why it stopped, and make its readiness probe check the webhook server.');
    if (declared.length > 0 && !declared.includes(port)) {
      return look(
        `The container declares port ${declared.join(' and ')}, not ${port}. Check the Service's targetPort, and that readiness checks the webhook server.`,
      );
    }
    return server
      ? { step: 'endpoints', summary, fix: waitForPortFix(failure, server) }
      : look('Make its readiness probe check the webhook server.');
  },

  'connection-refused': (failure) => ({
    step: 'endpoints',
    summary: `${who(failure)} refuses connections.`,
    fix: { text: `Start the server on port ${portOf(failure)}, or correct the address.` },
  }),

  'connection-timeout': (failure) => ({
    step: 'endpoints',
    summary: `${who(failure)} does not answer${failure.address.type === 'url' ? '' : ` on port ${portOf(failure)}`}.`,
    fix: {
      text: 'Check that its host is up, that the process is not frozen or starved of CPU, and that no firewall drops the traffic.',
      command: logsCommand(failure),
    },
  }),

  'name-unresolved': (failure) => ({
    step: 'endpoints',
    summary: `The host name behind ${who(failure)} does not resolve.`,
    fix: {
      text: "Correct the name or its DNS record. The API server uses its host's resolver, not the cluster's.",
      command: editCommand(failure),
    },
  }),

  'control-plane-unreachable': (failure) => ({
    step: 'apiserver',
    summary: `${who(failure)} serves, but the API server cannot reach it on port ${portOf(failure)}.`,
    fix: {
      text: `Open TCP port ${portOf(failure)} from the control plane to the pods, in the firewall, security group or NetworkPolicy between them. That is the pod's port, not the Service's.`,
    },
  }),
};
