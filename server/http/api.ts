import type { Source } from '@/lib/views/source';
import { ReviewRequest } from '@/lib/wire/views';
import type { Connection } from '@/server/kube/connection';
import { Exporter } from '@/server/metrics/exporter';
import { download } from '@/server/recording/download';
import type { Api } from './bridge';
import { openApiDocument } from './openapi';
import type { Streams } from './streams';
import { answerView, problem } from './views';

/** What a dashboard shows: a cluster, or a recording. */
export interface Subject {
  source: Source;
  /** The cluster, which also says who may sign in. A recording has none. */
  connection?: Connection;
  isReady(): boolean;
  /** Calls back after each change. */
  subscribe?(listener: () => void): void;
  /** Sends each of a target's pods a review. Returns why not, if it cannot. */
  review?(target: string): string | undefined;
  stop(): void;
}

export function createApi(subject: Subject, streams: Streams): Api {
  const exporter = new Exporter(subject.source);
  return {
    view(name, request) {
      const answer = answerView(subject.source, name, new URL(request.url).searchParams);
      return 'reply' in answer
        ? Response.json(answer.reply, { headers: { 'cache-control': 'no-store' } })
        : problem(answer.status, answer.error);
    },

    stream: (request) => streams.open(request),

    // A recording's last moment must not pass for a cluster's present.
    metrics: async () => (subject.connection ? exporter.respond() : problem(404, 'A recording has no metrics.')),

    openApi: () => Response.json(openApiDocument()),

    download: (request) => download(subject.source, new URL(request.url).searchParams),

    replaying: () => subject.source.about().recording,

    async review(request) {
      // Another site's page cannot send this type without a preflight, which we never grant.
      if (!request.headers.get('content-type')?.startsWith('application/json'))
        return problem(415, 'Send application/json.');
      const body = ReviewRequest.safeParse(await request.json().catch(() => undefined));
      if (!body.success) return problem(400, 'Send {"target": "ID"}.');
      const refusal = subject.review ? subject.review(body.data.target) : 'A recording cannot be probed.';
      return refusal ? problem(409, refusal) : Response.json({}, { status: 202 });
    },
  };
}
