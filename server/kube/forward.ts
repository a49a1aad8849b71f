import { Duplex, PassThrough, Writable } from 'node:stream';
import type { KubeConfig } from '@kubernetes/client-node';
import { PortForward } from '@kubernetes/client-node/dist/portforward.js';
import type { WebSocketInterface } from '@kubernetes/client-node/dist/web-socket-handler.js';
import WebSocket from 'ws';
import { abortable, withDeadline } from './abort';
import type { Connection } from './connection';
import { ApiError, clause, describeFailure, ForwardError } from './errors';
import { readFailure } from './response';
import type { Route, Transport } from './transport';

const OPEN_TIMEOUT_MS = 15_000;
/** The runtime copies in blocks of 32 KiB. */
const MAX_FRAME_BYTES = 2 ** 20;
const DATA_CHANNEL = Buffer.of(0);
const CLOSED_WITHOUT_FRAME = 1006;

/**
 * The library speaks the protocol. Its own WebSocket handler has no deadline or back-pressure, and drops closes
 * and errors, so it is given ours.
 */
export async function openTunnel(
  transport: Transport,
  connection: Connection,
  target: { namespace: string; pod: string; port: number },
  signal: AbortSignal,
): Promise<Duplex> {
  const tunnel = new Tunnel();
  const handler: WebSocketInterface = {
    async connect(path, _onText, onFrame) {
      const socket = await withDeadline(OPEN_TIMEOUT_MS, signal, (opening) =>
        transport.send({ signal: opening, idempotent: true }, (route) => dial(transport.server + path, route, opening)),
      );
      tunnel.attach(socket);
      return socket.on('message', (frame) => {
        if (Buffer.isBuffer(frame) && frame.length > 0) onFrame?.(frame.readUInt8(0), frame.subarray(1));
      });
    },
  };
  try {
    // The configuration is only read to build the default handler.
    await new PortForward({} as KubeConfig, true, handler).portForward(
      encodeURIComponent(target.namespace),
      encodeURIComponent(target.pod),
      [target.port],
      sink((data) => tunnel.receive(data)),
      sink((text) => tunnel.destroy(runtimeError(text.toString()))),
      new PassThrough(),
    );
    signal.throwIfAborted();
  } catch (error) {
    tunnel.destroy();
    const forbidden = error instanceof ApiError && error.status === 403;
    throw new ForwardError(forbidden ? 'forbidden' : 'unavailable', describeFailure(error, connection));
  }
  const abort = (): void => void tunnel.destroy(new ForwardError('unavailable', 'The port-forward was cancelled.'));
  signal.addEventListener('abort', abort);
  return tunnel.once('close', () => signal.removeEventListener('abort', abort));
}

/** Reads the text that the container runtime writes to the error channel. */
export function runtimeError(text: string): ForwardError {
  if (/connection refused/i.test(text)) return new ForwardError('refused', 'The pod refused the connection.');
  if (/connection reset by peer|broken pipe/i.test(text)) {
    return new ForwardError('reset', 'The pod reset the connection.');
  }
  return new ForwardError('unavailable', `The port-forward failed: ${clause(text)}.`);
}

async function dial(url: string, route: Route, signal: AbortSignal): Promise<WebSocket> {
  const socket = new WebSocket(url, 'v4.channel.k8s.io', {
    agent: route.agent,
    headers: route.headers,
    perMessageDeflate: false,
    maxPayload: MAX_FRAME_BYTES,
    finishRequest(request) {
      route.track(request);
      request.end();
    },
  });
  const opened = new Promise<WebSocket>((resolve, reject) => {
    socket.on('error', reject);
    socket.once('unexpected-response', (_request, response) => readFailure(response).then(reject));
    socket.once('open', () => {
      socket.pause();
      resolve(socket);
    });
  });
  try {
    return await abortable(opened, signal);
  } catch (error) {
    socket.terminate();
    throw error;
  }
}

function sink(receive: (chunk: Buffer) => void): Writable {
  return new Writable({
    write(chunk: Buffer, _encoding, done) {
      if (chunk.length > 0) receive(chunk);
      done();
    },
  });
}

/** The protocol has no half-close, so ending either side ends both. */
class Tunnel extends Duplex {
  private socket: WebSocket | undefined;

  constructor() {
    super({ allowHalfOpen: false });
    // An abort or a late reset must not crash a caller that has its answer and no longer listens.
    this.on('error', () => {});
  }

  attach(socket: WebSocket): void {
    this.socket = socket;
    const broke = (cause: string): void => {
      this.destroy(new ForwardError('unavailable', `The port-forward broke: ${cause}.`));
    };
    socket.on('error', (error) => broke(clause(error.message)));
    socket.on('close', (code) => {
      if (code === CLOSED_WITHOUT_FRAME && !this.writableEnded) broke('its connection to the API server was lost');
      else this.push(null);
    });
    // A refusal can arrive with the handshake. Held for one turn, it finds the caller's listeners in place.
    setImmediate(() => socket.resume());
  }

  receive(data: Buffer): void {
    if (!this.push(data)) this.socket?.pause();
  }

  override _read(): void {
    this.socket?.resume();
  }

  override _write(chunk: Buffer, _encoding: BufferEncoding, done: () => void): void {
    // A failed write means a closed socket, whose own events give the better reason.
    this.socket?.send(Buffer.concat([DATA_CHANNEL, chunk]), () => done());
  }

  override _final(done: () => void): void {
    this.socket?.close(1000);
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.socket?.terminate();
    done(error);
  }
}
