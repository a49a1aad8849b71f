import type { Endpoint } from '@/lib/model/facts';
import type { ProbeResult } from '@/lib/model/probe';
import { duration } from '@/lib/text';
import type { Connection } from '@/server/kube/connection';
import { ForwardError } from '@/server/kube/errors';
import { type Dial, DialError } from '@/server/probes/dial';

type PodReference = NonNullable<Endpoint['pod']>;

type Reply = { status: number; text: string } | 'timed out' | 'not asked';

/** Enough for a Status, which is all that we read. */
const MAX_REPLY_BYTES = 2048;
/** How long the pod proxy's first request gets before a second tells a hanging handler from a blocked port. */
const PATIENCE_MS = 500;

export const NO_RIGHT_TO_FORWARD: ProbeResult = { outcome: 'blind', detail: 'no right to create pods/portforward' };
const NOT_ASKED: ProbeResult = { outcome: 'blind', detail: "the API server did not take Hookline's request" };

/** `not asked`: the API server itself failed or throttled us, which says nothing about what is behind it. */
async function get(connection: Connection, path: string, timeoutMs: number, wantsEnd: boolean): Promise<Reply> {
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), timeoutMs);
  try {
    const response = await connection.request(path, {
      signal: deadline.signal,
      headers: { accept: 'application/json' },
    });
    const status = response.statusCode ?? 0;
    let text = '';
    for await (const chunk of response.setEncoding('utf8')) {
      text = (text + chunk).slice(0, MAX_REPLY_BYTES);
      if (!wantsEnd && (text.length === MAX_REPLY_BYTES || status < 400)) break;
    }
    return status === 429 ? 'not asked' : { status, text };
  } catch {
    return deadline.signal.aborted ? 'timed out' : 'not asked';
  } finally {
    clearTimeout(timer);
  }
}

/** The steady part of the aggregator's message. The rest holds addresses and ports that differ with each try. */
const PROXY_ERRORS =
  /connection refused|connection reset|no route to host|i\/o timeout|deadline exceeded|x509: [a-z ]+|EOF/;

export async function probeDiscovery(connection: Connection, path: string, timeoutMs: number): Promise<ProbeResult> {
  const reply = await get(connection, path, timeoutMs, true);
  if (reply === 'timed out') return { outcome: 'timeout', detail: `no answer within ${duration(timeoutMs)}` };
  if (reply === 'not asked') return NOT_ASKED;
  const { status, text } = reply;
  if (status >= 200 && status < 300) return { outcome: 'ok' };
  if (status === 401 || status === 403) {
    return { outcome: 'blind', detail: `discovery gave Hookline HTTP ${status}`, httpStatus: status };
  }
  const cause = PROXY_ERRORS.exec(text)?.[0];
  const detail = `HTTP ${status}${cause ? `: ${cause}` : ''}`;
  return { outcome: status === 404 ? 'not-found' : 'not-ready', detail, httpStatus: status };
}

/**
 * Whether the control plane can open a connection to a pod. Any answer from the pod will do, and so will a TLS
 * error. `blind` with status 403 means that we lack the right.
 */
export async function probeProxy(
  connection: Connection,
  pod: PodReference,
  port: number,
  timeoutMs: number,
): Promise<ProbeResult> {
  const ask = (scheme: string, withinMs: number): Promise<Reply> => {
    const name = `${scheme}:${encodeURIComponent(pod.name)}:${port}`;
    return get(
      connection,
      `/api/v1/namespaces/${encodeURIComponent(pod.namespace)}/pods/${name}/proxy/`,
      withinMs,
      false,
    );
  };
  // A TLS server turns plain HTTP away without its handler, but logs a line for it, so that is the second choice.
  let reply = await ask('https', PATIENCE_MS);
  if (reply === 'timed out') {
    const control = get(connection, '/version', PATIENCE_MS, true);
    reply = await ask('http', timeoutMs - PATIENCE_MS);
    // An API server that was slow to answer for itself gets a second chance before the way to the pod is blamed.
    if (reply === 'timed out' && (await control) === 'timed out') reply = await ask('http', 2 * timeoutMs);
  }

  const dropped: ProbeResult = { outcome: 'unreachable', detail: "the API server's connection to it gets no answer" };
  if (reply === 'timed out') return dropped;
  if (reply === 'not asked') return NOT_ASKED;
  const { status, text } = reply;
  if (status === 403 && text.includes('pods/proxy')) return { outcome: 'blind', httpStatus: status };
  if (
    (status < 500 && text.includes('"kind":"Status"') && /"kind":"pods"|Unauthorized/.test(text)) ||
    text.includes('address not allowed')
  ) {
    return { outcome: 'blind' };
  }
  if (status < 500 || !text.includes('error trying to reach service')) return { outcome: 'ok' };
  if (text.includes('connection refused')) {
    return { outcome: 'refused', detail: "the API server's connection to it is refused" };
  }
  return /i\/o timeout|no route to host|unreachable/.test(text) ? dropped : { outcome: 'ok' };
}

function resultOf(error: unknown): ProbeResult {
  const kind = error instanceof ForwardError ? error.kind : 'unavailable';
  if (kind === 'refused') return { outcome: 'refused', detail: 'connection refused' };
  if (kind === 'reset') return { outcome: 'reset', detail: 'connection reset' };
  return kind === 'forbidden' ? NO_RIGHT_TO_FORWARD : { outcome: 'blind', detail: 'the port-forward to it failed' };
}

export function dialForward(connection: Connection, pod: PodReference, port: number): Dial {
  return async (signal) => {
    try {
      const tunnel = await connection.forward(pod.namespace, pod.name, port, signal);
      // A refusal comes after the tunnel has opened, as the error that destroys it.
      const destroy = tunnel.destroy.bind(tunnel);
      tunnel.destroy = (error) => destroy(error instanceof ForwardError ? new DialError(resultOf(error)) : error);
      return tunnel;
    } catch (error) {
      throw new DialError(resultOf(error));
    }
  };
}
