import { getOrCreate } from '@/lib/collections';
import type { Source } from '@/lib/views/source';
import type { StreamEvent } from '@/lib/wire/views';
import { LIMITS } from './limits';
import { answerView, problem } from './views';

const BEAT_MS = 1500;
/** Updates come at most this often, and take at most this share of the process's time, which probes need more. */
const MIN_GAP_MS = 80;
const TIME_SHARE = 0.2;

interface Client {
  views: string[];
  controller: ReadableStreamDefaultController<Uint8Array>;
}

/** Server-sent events. Each view is worked out once for all who follow it, and a slow client just skips states. */
export class Streams {
  private readonly clients = new Set<Client>();
  private timer: NodeJS.Timeout | undefined;
  private dueAt = Infinity;
  private restUntil = 0;

  constructor(private readonly source: Source) {}

  open(request: Request): Response {
    const views = [...new Set(new URL(request.url).searchParams.getAll('view'))];
    if (views.length > LIMITS.viewsPerStream)
      return problem(400, `A stream carries at most ${LIMITS.viewsPerStream} views.`);
    if (this.clients.size >= LIMITS.streams)
      return problem(503, `Hookline has ${LIMITS.streams} streams open already.`);
    let client: Client;
    const body = new ReadableStream<Uint8Array>({
      start: (controller) => {
        client = { views: views.length > 0 ? views : ['overview'], controller };
        this.clients.add(client);
        this.send([client]);
        this.sendWithin(BEAT_MS);
      },
      cancel: () => void this.clients.delete(client),
    });
    // no-transform keeps compression, which would hold events back, off the stream.
    const headers = {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    };
    return new Response(body, { headers });
  }

  changed(): void {
    this.sendWithin(0);
  }

  close(): void {
    clearTimeout(this.timer);
    for (const { controller } of this.clients) controller.close();
    this.clients.clear();
  }

  private sendWithin(delayMs: number): void {
    const dueAt = Math.max(performance.now() + delayMs, this.restUntil);
    if (this.clients.size === 0 || dueAt >= this.dueAt) return;
    this.dueAt = dueAt;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => {
      this.dueAt = Infinity;
      const start = performance.now();
      this.send(this.clients);
      const restMs = Math.min(BEAT_MS, Math.max(MIN_GAP_MS, (performance.now() - start) / TIME_SHARE));
      // A quiet spell pays for one update, so that a failure does not wait behind a mere beat.
      this.restUntil = Math.max(this.restUntil + restMs, start);
      this.sendWithin(BEAT_MS);
    }, dueAt - performance.now());
  }

  private send(clients: Iterable<Client>): void {
    const events = new Map<string, Buffer>();
    for (const { views, controller } of clients) {
      if ((controller.desiredSize ?? 0) <= 0) continue;
      for (const view of views) controller.enqueue(getOrCreate(events, view, () => this.eventFor(view)));
    }
  }

  private eventFor(view: string): Buffer {
    const [name = '', ...query] = view.split('?');
    const event: StreamEvent = { view, ...answerView(this.source, name, new URLSearchParams(query.join('?'))) };
    return Buffer.from(`data: ${JSON.stringify(event)}\n\n`);
  }
}
