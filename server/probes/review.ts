import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProbeResult } from '@/lib/model/probe';
import { BAD_HOST, exchange, type HttpTarget, type Reply, webhookUrl } from './exchange';
import { carriesReview, judgeReply } from './review-reply';
import { buildReview, type ReviewSubject } from './review-request';

export type { ReviewSubject };

/** Go's net/http stops redirecting at ten requests, and client-go retries ten times. */
const MAX_REQUESTS = 10;
const REDIRECTS = [301, 302, 303, 307, 308];

/** client-go's rest/with_retry.go. */
function retryDelayMs({ status, headers }: Reply): number {
  const seconds = headers['retry-after'] ?? '';
  return (status === 429 || status >= 500) && /^\d+$/.test(seconds) ? Number(seconds) * 1000 : Infinity;
}

/** Sends a dry-run review and judges the reply as the API server would. Never rejects. */
export async function sendReview(target: HttpTarget & { subject: ReviewSubject }): Promise<ProbeResult> {
  const review = buildReview(target.subject, randomUUID());
  if (!review) return { outcome: 'blind', detail: 'it accepts neither v1 nor v1beta1 reviews' };
  let url = webhookUrl(target);
  if (!url) return BAD_HOST;
  let body = JSON.stringify(review);
  const deadline = performance.now() + target.timeoutMs;

  for (let requests = 1; ; requests++) {
    const result = await exchange(
      { ...target, timeoutMs: Math.max(1, deadline - performance.now()) },
      { method: body ? 'POST' : 'GET', url, body, wantsBody: carriesReview },
    );
    if ('failure' in result) return result.failure;
    const { status, headers } = result.reply;
    const mayRepeat = requests < MAX_REQUESTS;
    const next: URL | null =
      REDIRECTS.includes(status) && headers.location ? URL.parse(headers.location, url.href) : null;
    const delayMs = retryDelayMs(result.reply);

    if (next && next.origin !== url.origin) {
      return {
        outcome: 'blind',
        detail: 'it redirects to another host, which Hookline does not follow',
        httpStatus: status,
      };
    }
    if (mayRepeat && next) {
      url = next;
      // Go repeats the POST only for 307 and 308.
      if (status < 307) body = '';
    } else if (mayRepeat && performance.now() + delayMs < deadline) {
      await sleep(delayMs);
    } else {
      return judgeReply(target.subject, review, status, result.reply.body);
    }
  }
}
