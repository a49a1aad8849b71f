import { z } from 'zod';
import type { Source } from '@/lib/views/source';
import type { Connection } from '@/server/kube/connection';
import type { Api } from './bridge';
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

const ReviewRequest = z.object({ target: z.string() });

export function createApi(subject: Subject, streams: Streams): Api {
  return {
    view(name, request) {
      const answer = answerView(subject.source, name, new URL(request.url).searchParams);
      return 'reply' in answer
        ? Response.json(answer.reply, { headers: { 'cache-control': 'no-store' } })
        : problem(answer.status, answer.error);
    },

    stream: (request) => streams.open(request),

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
