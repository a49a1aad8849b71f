import { policiesOn } from '../../health/answer';
import { SINGLE } from '../../model/facts';
import type { BlindSpot } from '../../model/finding';
import { backendName } from '../../model/target';
import { list } from '../../text';
import { manifestFix } from '../rule';
import { type Explainers, who } from './explanation';

/** Why Hookline cannot tell. None of these says that calls fail. */
export const BLIND_SPOTS: Explainers<BlindSpot> = {
  'cannot-probe': (failure) => ({
    step: 'endpoints',
    summary: `Hookline cannot test ${who(failure)}: ${failure.fault.detail}.`,
    fix: { text: 'Run Hookline inside the cluster, or test the whole path with a dry-run write: --sample FILE.' },
  }),

  'right-missing': (failure) => ({
    step: 'service',
    summary: `Hookline cannot follow ${who(failure)}: it has ${failure.fault.detail}.`,
    fix: { text: 'Grant that right to the account that Hookline uses. It notices by itself.' },
  }),

  'routing-unknown': (failure) => ({
    step: 'service',
    summary: `${who(failure)} answers, but ${failure.fault.detail}.`,
    observed: "No API reveals the API server's flags, and no real call has been seen to pass this way.",
    fix: {
      text: 'Tell Hookline: --routing endpoints if the API server has that flag, or else --routing service. A dry-run write settles it too: --sample FILE.',
    },
  }),

  'name-shared': ({ target, state }) => ({
    step: 'apiserver',
    summary: `Calls to a webhook named ${target.name} fail, and Hookline cannot tell which of those with that name.`,
    observed: `The API server counts it together with ${list(state.calls.get(target.id)?.sharedWith ?? [])}. No probe fails.`,
    fix: {
      text: 'Test each with a review, or paste an error, whose URL tells them apart. Give each webhook its own name.',
    },
  }),

  'probe-refused': (failure) => ({
    step: 'handler',
    summary: `${who(failure)} asks for credentials that only the API server may have.`,
    fix: {
      text: 'Nothing, if the API server is set up with them. A dry-run write tests the whole path: --sample FILE.',
    },
  }),

  'probe-blocked': (failure) => {
    const { address, affected, state } = failure;
    const key = affected[0]?.key ?? '';
    const policies = policiesOn(state, key);
    const step = 'endpoints';
    const summary = `Hookline cannot reach ${who(failure)}, which says nothing about the API server's calls.`;
    // A first policy on a pod would shut out everyone else, the API server included.
    if (policies.length === 0 || address.type !== 'service') {
      return {
        step,
        summary,
        fix: {
          text: `Let Hookline's traffic through to TCP port ${state.endpoint.get(key)?.port}, or use --via port-forward.`,
        },
      };
    }
    const home = state.sight.get(SINGLE)?.home;
    const from = {
      namespaceSelector: home ? { matchLabels: { 'kubernetes.io/metadata.name': home } } : {},
      podSelector: { matchLabels: { 'app.kubernetes.io/name': 'hookline' } },
    };
    const rule = { from: [from], ports: [{ protocol: 'TCP', port: state.endpoint.get(key)?.port }] };
    const policy = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: `hookline-probes-${backendName(address)}`, namespace: address.namespace },
      spec: { podSelector: state.policy.get(policies[0] ?? '')?.selector, ingress: [rule] },
    };
    const text = `NetworkPolicy ${list(policies)} restricts who may connect. This one lets Hookline in as well.`;
    return { step, summary, fix: manifestFix(failure, text, policy) };
  },
};
