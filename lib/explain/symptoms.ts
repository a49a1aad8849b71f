import { maxBy } from '../collections';
import type { Step } from '../model/finding';
import { words } from './normalise';

/** What the API server's words say went wrong. */
export interface Fault {
  /** The findings that lead to these words. The first is the one to report on the word of the text alone. */
  codes: [string, ...string[]];
  step: Step;
  /** Completes "The API server says that …". */
  says: string;
  fix: string;
  /** `probes`: our usual probes would see it. `review`: only a review would. `text`: nothing of ours need see it. */
  seenBy: 'probes' | 'review' | 'text';
}

interface Symptom extends Fault {
  pattern: RegExp;
}

const NO_CONNECTION = ['ready-not-serving', 'no-ready-endpoints', 'control-plane-unreachable', 'service-unreachable'];
const ROTATED =
  'Check which side changed last, the bundle or the served certificate, and that every pod serves the same one.';

/** Where several begin at the same place, the first of this list is meant. */
const TABLE: Symptom[] = [
  {
    pattern: /service "[^"]{1,63}" not found/,
    codes: ['service-missing'],
    step: 'service',
    says: 'its Service does not exist',
    fix: 'Create the Service before the configuration that names it, and remove it after.',
    seenBy: 'probes',
  },
  {
    pattern: /no service port/,
    codes: ['service-port-missing'],
    step: 'service',
    says: 'its Service lacks the port',
    fix: "Name the Service's port in the configuration, not the pod's.",
    seenBy: 'probes',
  },
  {
    pattern: /clusterip "none"|unsupported service type/,
    codes: ['service-unsupported'],
    step: 'service',
    says: 'it cannot route to this type of Service',
    fix: 'Give the webhook a Service with a cluster IP.',
    // It turns on a flag of the API server's, which we may not know.
    seenBy: 'text',
  },
  {
    pattern: /no endpoints available|missingendpoints|endpointsnotfound/,
    codes: ['no-ready-endpoints', 'service-port-missing'],
    step: 'endpoints',
    says: 'no endpoint is ready',
    fix: 'Keep a pod Ready at all times: two replicas, and a rollout that starts a new pod first.',
    seenBy: 'probes',
  },
  {
    pattern: /connection refused|connect: operation not permitted/,
    codes: ['connection-refused', ...NO_CONNECTION],
    step: 'endpoints',
    says: 'its connection was refused',
    fix: 'Look for a rollout or a restart at that time. Make readiness check the webhook server, and let old pods drain.',
    seenBy: 'probes',
  },
  {
    pattern: /no such host|server misbehaving|dial tcp: lookup/,
    codes: ['name-unresolved'],
    step: 'endpoints',
    says: 'the host name does not resolve',
    fix: "Correct the name or its DNS record. The API server uses its host's resolver, not the cluster's.",
    seenBy: 'text',
  },
  {
    pattern:
      /dial tcp [\d.:a-f[\]]{1,60} i\/o timeout|no route to host|network is unreachable|connection timed out|request canceled while waiting|address is not allowed|no agent available|no ssh tunnels/,
    codes: ['control-plane-unreachable', 'connection-timeout', ...NO_CONNECTION],
    step: 'apiserver',
    says: 'it cannot open a connection to it',
    fix: "Open the pod's port, not the Service's, from the control plane to the pods. Check any tunnel between them, such as Konnectivity.",
    seenBy: 'text',
  },
  {
    pattern: /tls handshake timeout/,
    codes: ['connection-timeout', 'control-plane-unreachable'],
    step: 'tls',
    says: 'the TLS handshake was not answered',
    fix: 'Check that the process is not frozen or starved of CPU, and that large packets pass between it and the control plane.',
    seenBy: 'text',
  },
  {
    pattern: /deadline exceeded|client\.timeout|request canceled|i\/o timeout/,
    codes: ['handler-timeout', 'connection-timeout', 'control-plane-unreachable'],
    step: 'handler',
    says: 'no reply came in time',
    fix: "Read the handler's log. If the call arrives, find what it waits for. If not, open the pod's port to the control plane.",
    seenBy: 'text',
  },
  {
    pattern: /http response to https client|does not look like a tls handshake/,
    codes: ['not-tls'],
    step: 'tls',
    says: 'it does not speak TLS',
    fix: 'Turn TLS on, or point the Service at the port that has it.',
    seenBy: 'probes',
  },
  {
    pattern: /unable to load root certificates|unable to parse bytes as pem/,
    codes: ['ca-bundle-invalid'],
    step: 'configuration',
    says: 'the CA bundle holds no certificate',
    fix: 'Set caBundle to the base64 of a PEM certificate. A placeholder fails every call until it is replaced.',
    seenBy: 'probes',
  },
  {
    pattern: /signed by unknown authority/,
    codes: ['cert-untrusted', 'ca-bundle-empty', 'cert-unusable'],
    step: 'tls',
    says: 'the CA bundle does not trust the certificate',
    fix: ROTATED,
    seenBy: 'probes',
  },
  {
    pattern: /has expired or is not yet valid: current time .{15,30} is before/,
    codes: ['cert-not-yet-valid'],
    step: 'tls',
    says: 'a certificate is not valid yet',
    fix: "Compare the API server's clock with that of whatever issued the certificate.",
    seenBy: 'text',
  },
  {
    pattern: /has expired or is not yet valid/,
    codes: ['cert-expired', 'cert-not-yet-valid'],
    step: 'tls',
    says: 'a certificate has expired',
    fix: 'Renew the certificate, and make the pods load it.',
    seenBy: 'probes',
  },
  {
    pattern: /certificate is valid for|not valid for any names|legacy common name|contain any ip sans/,
    codes: ['cert-name-mismatch'],
    step: 'tls',
    says: 'the certificate is for another name',
    fix: 'Issue it with NAME.NAMESPACE.svc as a subject alternative name, and keep the pod unready until it serves that one.',
    seenBy: 'probes',
  },
  {
    pattern:
      /remote error: tls: (?:certificate required|bad certificate|unknown certificate)|asked for the client to provide credentials|unauthorized/,
    codes: ['credentials-refused'],
    step: 'handler',
    says: 'it wants credentials that the API server does not give',
    fix: "Stop asking for them, or add them to the kubeconfig of the API server's admission configuration.",
    seenBy: 'text',
  },
  {
    pattern: /x509:|tls:/,
    codes: ['cert-unusable', 'cert-untrusted'],
    step: 'tls',
    says: 'it refuses the certificate or the TLS settings',
    fix: 'Issue a server certificate signed with SHA-256 by a CA, and offer TLS 1.2 or later.',
    seenBy: 'probes',
  },
  {
    pattern: /could not find the requested resource|404 page not found/,
    codes: ['path-not-found'],
    step: 'handler',
    says: 'the path answers 404',
    fix: 'Correct the path, or run the version that serves it. During an upgrade, the configuration and the pods may differ.',
    seenBy: 'probes',
  },
  {
    pattern: /an error on the server|currently unable to handle|too many requests/,
    codes: ['handler-not-ready'],
    step: 'handler',
    says: 'the handler answered with a server error',
    fix: "Read the handler's log for that time.",
    seenBy: 'text',
  },
  {
    pattern: /connection reset|broken pipe|(?::|unexpected) eof|connection lost|closed idle connection|sent goaway/,
    codes: ['invalid-response', 'ready-not-serving', 'connection-refused'],
    step: 'handler',
    says: 'the connection was closed before a reply',
    fix: 'Look for a crash, a panic or a kill for memory. If a pod was stopping, answer with "Connection: close" while draining.',
    seenBy: 'text',
  },
  {
    pattern:
      /invalid webhook response|undecodable patch|rejected our request|expected response\.uid|expected webhook response|json parse error/,
    codes: ['invalid-response'],
    step: 'handler',
    says: 'it rejects the reply',
    fix: "Reply with HTTP 200 and a review of the request's apiVersion and kind, whose response repeats the request's uid.",
    seenBy: 'review',
  },
];

const SYMPTOMS = TABLE.map((symptom) => ({ ...symptom, pattern: words(symptom.pattern) }));

/** Go wraps a cause in up to this much of vaguer words: "tls: failed to verify certificate: x509: …". */
const WRAPPING = 70;

/** The symptom that a stretch of squeezed text begins with. Later ones may belong to other lines of a log. */
export function symptomIn(text: string): { symptom: Symptom; end: number } | undefined {
  const found = SYMPTOMS.flatMap((symptom) => {
    const match = symptom.pattern.exec(text);
    return match ? [{ symptom, start: match.index, end: match.index + match[0].length }] : [];
  });
  const first = maxBy(found, ({ start }) => -start);
  if (first?.symptom.step !== 'tls') return first;
  return found.find(({ start, symptom }) => symptom.step === 'tls' && start <= first.start + WRAPPING);
}

/** The connection held, and the words are the handler's own or a decoder's. */
export const BAD_REPLY: Fault = {
  codes: ['invalid-response', 'handler-not-ready'],
  step: 'handler',
  says: 'the handler replied with an error, or with something other than a review',
  fix: "Read the handler's log for that time.",
  seenBy: 'text',
};

export const NOT_READY: Fault = {
  codes: ['handler-not-ready'],
  step: 'handler',
  says: 'it denied the request because it is not ready, and not for a policy',
  fix: 'Read what the handler lacks, and make the readiness endpoint fail until it can answer.',
  seenBy: 'review',
};

export const API_UNAVAILABLE: Fault = {
  codes: ['discovery-failing', 'discovery-stale'],
  step: 'apiserver',
  says: 'the API is unavailable',
  fix: 'Look for a rollout or a restart of its server at that time. Two replicas that drain avoid it.',
  seenBy: 'probes',
};

export const UNSAID: Fault = {
  codes: ['calls-failing'],
  step: 'apiserver',
  says: 'the call failed',
  fix: "Paste the whole error if this was cut short. The API server's log has it too.",
  seenBy: 'text',
};
