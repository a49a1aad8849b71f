import type { IncomingMessage } from 'node:http';
import { pipeline, type Readable } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { z } from 'zod';
import { parseJson } from '@/lib/json';
import { readAtMost } from '@/server/read-at-most';
import { ApiError } from './errors';

/** A page of a hundred objects, each near etcd's limit of 1.5 MiB. */
const MAX_BODY_BYTES = 160 * 2 ** 20;
const MAX_FAILURE_BYTES = 2 ** 20;
/** etcd holds objects of 1.5 MiB by default, and JSON's escapes can make one six times as long. */
const MAX_LINE_BYTES = 16 * 2 ** 20;
const MAX_RETRY_AFTER_S = 120;

const statusSchema = z.object({
  code: z.number().optional(),
  reason: z.string().optional(),
  message: z.string(),
  details: z.object({ retryAfterSeconds: z.number().optional() }).nullish(),
});

/** The body of a successful response. Any other is thrown as an ApiError. */
export async function readJson(response: IncomingMessage): Promise<unknown> {
  const { statusCode = 0 } = response;
  if (statusCode < 200 || statusCode > 299) throw await readFailure(response);
  const body = parseJson(await readText(response, MAX_BODY_BYTES));
  if (body === undefined) throw new Error('its reply is not JSON');
  return body;
}

export async function readFailure(response: IncomingMessage): Promise<ApiError> {
  const text = await readText(response, MAX_FAILURE_BYTES).catch(() => '');
  const plain = response.headers['content-type']?.startsWith('text/plain') ? text.trim().slice(0, 500) : '';
  const status = statusSchema.safeParse(parseJson(text)).data;
  return statusError({
    ...status,
    code: response.statusCode,
    message: status?.message || plain || response.statusMessage || 'no reason given',
    details: { retryAfterSeconds: Number(response.headers['retry-after']) || status?.details?.retryAfterSeconds },
  });
}

/** From a metav1.Status, which also arrives inside a watch. */
export function statusError(status: unknown): ApiError {
  const { code = 500, reason = '', message = 'no reason given', details } = statusSchema.safeParse(status).data ?? {};
  return new ApiError(code, reason, message, Math.min(details?.retryAfterSeconds ?? 0, MAX_RETRY_AFTER_S) * 1000);
}

/** Whoever reads it meets any error of the pipeline. */
export function bodyOf(response: IncomingMessage): Readable {
  return response.headers['content-encoding'] === 'gzip' ? pipeline(response, createGunzip(), () => {}) : response;
}

async function readText(response: IncomingMessage, maxBytes: number): Promise<string> {
  const bytes = await readAtMost(bodyOf(response), maxBytes);
  if (!bytes) throw new Error(`its reply is larger than ${maxBytes / 2 ** 20} MiB`);
  return bytes.toString();
}

/** Calls back with each whole line. An unfinished last line is dropped, as it is only ever a cut-off event. */
export async function readLines(
  stream: AsyncIterable<Buffer>,
  onLine: (line: string) => void,
  maxBytes = MAX_LINE_BYTES,
): Promise<void> {
  let parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    for (let start = 0; start < chunk.length; ) {
      const newline = chunk.indexOf(0x0a, start);
      const end = newline < 0 ? chunk.length : newline;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      if (size > maxBytes) throw new Error(`it sent an event longer than ${maxBytes} bytes`);
      if (newline < 0) break;
      if (size > 0) onLine(Buffer.concat(parts, size).toString());
      parts = [];
      size = 0;
      start = end + 1;
    }
  }
}
