import { SECOND } from '@/lib/text';
import { errorCode } from '@/server/system-error';
import type { Item } from './news';

const TIMEOUT_MS = 10 * SECOND;
/** Ten such lines stay within what Slack and Mattermost show of one message. */
const MOST_ITEMS = 10;
const LONGEST_ITEM = 1000;

/**
 * Slack reads &, < and > as markup. Mattermost and others also read @channel and [text](link) whatever the message
 * asks, so a zero-width space breaks those.
 */
function asText(text: string): string {
  return text
    .slice(0, LONGEST_ITEM)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .replace(/@|](?=\()/g, '$&\u200b')
    .replaceAll('&', '&amp;')
    .replaceAll('<', '&lt;')
    .replaceAll('>', '&gt;');
}

export function messageOf(items: Item[], cluster: string, publicUrl: string | undefined): string {
  const lines = items
    .slice(0, MOST_ITEMS)
    .map(({ text, path }) => asText(text) + (publicUrl ? ` ${publicUrl.replace(/\/$/, '')}${path}` : ''));
  const more = items.length > MOST_ITEMS ? [`And ${items.length - MOST_ITEMS} more.`] : [];
  return [`Hookline, ${asText(cluster)}:`, ...lines, ...more].join('\n');
}

export interface Failure {
  /** It never holds the URL, nor the receiver's words, which might. */
  cause: string;
  /** Absent if trying again cannot help. */
  retryAfterMs?: number;
}

export async function post(url: string, text: string): Promise<Failure | undefined> {
  try {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ text, mrkdwn: false, unfurl_links: false }),
      redirect: 'manual',
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    if (response.ok) return undefined;
    const { status, headers } = response;
    const passing = status >= 500 || status === 408 || status === 429;
    const retryAfterMs = passing ? (Number(headers.get('retry-after')) || 0) * SECOND : undefined;
    return { cause: `the receiver answered HTTP ${status}`, retryAfterMs };
  } catch (error) {
    const code = errorCode(error instanceof Error ? error.cause : undefined);
    return { cause: `the receiver gave no answer${code ? ` (${code})` : ''}`, retryAfterMs: 0 };
  }
}
