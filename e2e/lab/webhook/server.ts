import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import http, { type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import net, { type Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { answer } from './answers';
import type { Behaviour, Change, RecordEntry } from './behaviour';
import { malformedHandshake } from './malformed-handshake';

export interface Place {
  name: string;
  address: string;
  port: number;
  recordFile: string;
}

// controller-runtime's idle timeout. Node's 5 s would empty the API server's pool between calls.
const keepAliveTimeout = 90_000;
const HARMLESS: Behaviour['fault'][] = [undefined, 'none', 'deny'];

/** An admission, conversion and discovery server with faults to order. It runs in a pod or in the test's process. */
export class WebhookServer {
  private readonly listener = net.createServer({ pauseOnConnect: true }, (socket) => this.accept(socket));
  private readonly sockets = new Set<Socket>();
  private readonly timers = new Set<NodeJS.Timeout>();
  private protocol: net.Server | undefined;
  private phase: 'starting' | 'running' | 'draining' | 'stopped' = 'starting';
  private syncTimePassed = false;
  private serving = false;
  connectionsAccepted = 0;

  constructor(
    readonly place: Place,
    private behaviour: Behaviour,
  ) {}

  async start(): Promise<void> {
    const { listenAfterMs, syncAfterMs } = this.behaviour;
    this.record('started');
    const run = (): Promise<void> => {
      this.phase = 'running';
      return this.reconcile();
    };
    this.syncTimePassed = !syncAfterMs;
    if (syncAfterMs) {
      this.later(syncAfterMs, () => {
        this.syncTimePassed = true;
        return this.reconcile();
      });
    }
    if (listenAfterMs) this.later(listenAfterMs, run);
    else await run();
  }

  async set({ forMs, dropConnections, ...change }: Change): Promise<void> {
    const before = Object.fromEntries(Object.keys(change).map((key) => [key, this.behaviour[key as keyof Behaviour]]));
    this.behaviour = { ...this.behaviour, ...change };
    this.protocol = undefined;
    if (dropConnections || change.transport === 'closed') this.dropConnections();
    if (forMs) this.later(forMs, () => this.set(before));
    await this.reconcile();
  }

  /** What SIGTERM does. */
  async terminate(): Promise<void> {
    this.record('terminating');
    if (this.phase === 'running' && this.behaviour.drainMs) {
      this.phase = 'draining';
      await sleep(this.behaviour.drainMs);
    }
    await this.stop();
  }

  async stop(): Promise<void> {
    if (this.phase === 'stopped') return;
    this.phase = 'stopped';
    for (const timer of this.timers) clearTimeout(timer);
    this.dropConnections();
    await this.reconcile();
    this.record('stopped');
  }

  get ready(): boolean {
    const { ready = 'synced' } = this.behaviour;
    const listening = this.listener.listening;
    return { always: true, never: false, listening, synced: listening && this.synced }[ready];
  }

  private get synced(): boolean {
    return this.behaviour.synced ?? this.syncTimePassed;
  }

  private async reconcile(): Promise<void> {
    const { transport = 'tls', fault, loopbackOnly, stalled } = this.behaviour;
    const wanted = (this.phase === 'running' || this.phase === 'draining') && transport !== 'closed';
    if (!wanted && this.listener.listening) this.listener.close();
    if (wanted && !this.listener.listening) {
      await once(this.listener.listen(this.place.port, loopbackOnly ? '127.0.0.1' : this.place.address), 'listening');
      this.record('listening');
    }
    const serving = wanted && transport === 'tls' && this.synced && !stalled && HARMLESS.includes(fault);
    if (serving !== this.serving) this.record(serving ? 'serving' : 'not-serving');
    this.serving = serving;
  }

  private accept(socket: Socket): void {
    this.connectionsAccepted++;
    this.sockets.add(socket);
    socket.on('close', () => this.sockets.delete(socket)).on('error', () => socket.destroy());
    switch (this.behaviour.transport) {
      case 'reset':
        socket.resetAndDestroy();
        break;
      case 'malformed-certificate':
        socket.once('data', () => socket.end(malformedHandshake()));
        break;
      case 'silent':
        break;
      default:
        this.protocol ??= this.createProtocol();
        this.protocol.emit('connection', socket);
    }
    socket.resume();
  }

  private createProtocol(): net.Server {
    const { transport, identity, tls, clientCa } = this.behaviour;
    const handle = (request: IncomingMessage, response: ServerResponse): void => {
      this.handle(request, response).catch(() => response.destroy());
    };
    if (transport === 'plain') return http.createServer({ keepAliveTimeout }, handle);
    const clients = { requestCert: clientCa !== undefined, ca: clientCa };
    // Security level 0 lets OpenSSL serve the weak certificates that scenarios ask for.
    return https.createServer(
      { keepAliveTimeout, ciphers: 'DEFAULT@SECLEVEL=0', ...identity, ...tls, ...clients },
      handle,
    );
  }

  private async handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method = '', url = '', headers } = request;
    const path = url.split('?')[0] ?? '';
    if (path === '/readyz') return void response.writeHead(this.ready ? 200 : 503).end();
    const body = await text(request);
    this.record('call', { method, url, headers, body });

    while (this.behaviour.stalled) await sleep(5);
    const behaviour = this.behaviour;
    if (behaviour.fault === 'hang') return;
    if (behaviour.fault === 'drop') return void response.destroy();
    if (behaviour.fault === 'endless') return pour(response);
    if (behaviour.delayMs) await sleep(behaviour.delayMs);
    const reply = answer(path, headers.accept ?? '', body, { server: this.place.name, behaviour, synced: this.synced });
    const leaving = this.phase === 'draining' && !behaviour.keepAliveWhileDraining;
    if (leaving || behaviour.closeConnections) response.setHeader('Connection', 'close');
    const isText = typeof reply.body === 'string';
    response.writeHead(reply.status, {
      'Content-Type': reply.contentType ?? (isText ? 'text/plain' : 'application/json'),
    });
    response.end(isText ? reply.body : JSON.stringify(reply.body));
  }

  private dropConnections(): void {
    for (const socket of this.sockets) socket.destroy();
  }

  private later(ms: number, action: () => Promise<void>): void {
    this.timers.add(setTimeout(action, ms));
  }

  private record(event: RecordEntry['event'], call?: RecordEntry['call']): void {
    const entry: RecordEntry = { at: Date.now(), server: this.place.name, event, call };
    appendFileSync(this.place.recordFile, `${JSON.stringify(entry)}\n`);
  }
}

/** 6 MB a second: past any sensible limit soon, yet the API server, which reads it all, survives its timeout. */
function pour(response: ServerResponse): void {
  const chunk = Buffer.alloc(64 * 1024, ' ');
  response.writeHead(200, { 'Content-Type': 'application/json' });
  const timer = setInterval(() => response.writableNeedDrain || response.write(chunk), 10);
  response.on('close', () => clearInterval(timer));
}
