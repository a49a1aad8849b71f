import { z } from 'zod';
import { parseJson } from '@/lib/json';
import type { ProbeResult } from '@/lib/model/probe';
import { printable } from '@/server/printable';
import { NOT_FOUND } from './exchange';
import type { Review, ReviewSubject } from './review-request';

// Go leaves a null or absent field at its zero value, and refuses one of the wrong type.
const text = z.string().nullish();
const Status = z.object({ status: text, message: text, reason: text, code: z.int32().nullish() }).nullish();
const bytes = z.union([
  z
    .string()
    .transform((encoded) => encoded.replace(/[\r\n]/g, ''))
    .pipe(z.base64())
    .transform((encoded) => Buffer.from(encoded, 'base64')),
  z.array(z.int().min(0).max(255)).transform((list) => Buffer.from(list)),
]);
const AdmissionResponse = z.object({
  uid: text,
  allowed: z.boolean().nullish(),
  status: Status,
  patch: bytes.nullish(),
  patchType: text,
  auditAnnotations: z.record(z.string(), text).nullish(),
  warnings: z.array(text).nullish(),
});
const ConversionResponse = z.object({ uid: text, result: Status, convertedObjects: z.array(z.unknown()).nullish() });
const envelope = <T extends z.ZodType<{ uid?: string | null }>>(response: T): z.ZodType<Envelope<z.output<T>>> =>
  z.object({ apiVersion: text, kind: text, response: response.nullish() });
const AdmissionReply = envelope(AdmissionResponse);
const ConversionReply = envelope(ConversionResponse);
const JsonPatch = z.array(z.object({}).nullable()).nullable();

interface Envelope<T> {
  apiVersion?: string | null;
  kind?: string | null;
  response?: T | null;
}

const invalid = (detail: string): ProbeResult => ({ outcome: 'invalid-response', detail });
const isStrict = (review: Review): boolean => review.apiVersion.endsWith('/v1');

/** Ids, times and ports would make one fault read as many. */
const VARYING = /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}|\d+([.:-]\d+)+\w*|\d+[nµm]?s\b|\d{4,}/gi;

function withPodText(lead: string, said: string | null | undefined): string {
  const words = printable(said ?? '', 400).replace(VARYING, '#');
  return words ? `${lead}: ${printable(words, 160)}` : lead;
}

function judgeEnvelope<T extends { uid?: string | null }>(
  schema: z.ZodType<Envelope<T>>,
  review: Review,
  body: Buffer,
  judge: (response: T) => ProbeResult,
): ProbeResult {
  const json = parseJson(body.toString());
  if (json === undefined) return invalid(body.length === 0 ? 'the reply is empty' : 'the reply is not JSON');
  const parsed = schema.safeParse(json);
  if (!parsed.success) {
    const field = parsed.error.issues[0]?.path.slice(0, 2).join('.');
    return invalid(field ? `${field} has the wrong type` : 'the reply is not a JSON object');
  }
  const { apiVersion, kind, response } = parsed.data;
  if (!response) return invalid('the reply has no response');
  if (!isStrict(review)) return judge(response);
  if (response.uid !== review.request.uid) return invalid("response.uid is not the request's uid");
  if (apiVersion === review.apiVersion && kind === review.kind) return judge(response);
  return invalid(
    withPodText(`the reply is no ${review.apiVersion} ${review.kind}`, `${apiVersion ?? ''} ${kind ?? ''}`),
  );
}

/** apiserver's webhook/request/admissionreview.go and webhook/mutating/dispatcher.go. */
function judgeAdmission(
  response: z.infer<typeof AdmissionResponse>,
  subject: Exclude<ReviewSubject, { type: 'conversion' }>,
  strict: boolean,
): ProbeResult {
  const patch = response.patch ?? Buffer.alloc(0);
  const hasPatch = patch.length > 0;
  const hasType = typeof response.patchType === 'string';
  if (strict && subject.type === 'validating' && (hasPatch || hasType)) {
    return invalid('a validating webhook may return neither patch nor patchType');
  }
  if (strict && (hasPatch !== hasType || response.patchType === '')) {
    return invalid('patch and patchType must come together');
  }
  if (!response.allowed) {
    if (response.status?.code !== 503) return { outcome: 'ok' };
    return { outcome: 'not-ready', detail: withPodText('denied with code 503', response.status.message) };
  }
  if (subject.type === 'validating' || !hasPatch) return { outcome: 'ok' };
  // Whether the patch applies is not judged: it may rely on fields that real objects have and ours lacks.
  const operations = JsonPatch.safeParse(parseJson(patch.toString()));
  if (!operations.success) return invalid('the patch is not a JSON patch');
  if (!operations.data?.length) return { outcome: 'ok' };
  if (subject.operation === 'DELETE') return invalid('it patches a deletion');
  return strict && response.patchType !== 'JSONPatch' ? invalid('patchType is not JSONPatch') : { outcome: 'ok' };
}

/** apiextensions-apiserver's conversion/webhook_converter.go. */
function judgeConversion({ result, convertedObjects }: z.infer<typeof ConversionResponse>): ProbeResult {
  if (result?.status !== 'Success') {
    const detail = withPodText('the conversion did not succeed', result?.message);
    return result?.code === 503 ? { outcome: 'not-ready', detail } : invalid(detail);
  }
  return convertedObjects?.length ? invalid('it returned more objects than it was sent') : { outcome: 'ok' };
}

function judge(subject: ReviewSubject, review: Review, status: number, body: Buffer): ProbeResult {
  const detail = `HTTP ${status}`;
  if (status === 404) return NOT_FOUND;
  if (status === 401 || status === 403) return { outcome: 'wants-credentials', detail };
  if (status >= 500 && status < 600) return { outcome: 'not-ready', detail };
  if (!carriesReview(status)) return invalid(detail);
  if (subject.type === 'conversion') return judgeEnvelope(ConversionReply, review, body, judgeConversion);
  return judgeEnvelope(AdmissionReply, review, body, (response) => judgeAdmission(response, subject, isStrict(review)));
}

/** client-go's rest/request.go. */
export function carriesReview(status: number): boolean {
  return status >= 200 && status <= 206;
}

/** What the API server would make of this reply. */
export function judgeReply(subject: ReviewSubject, review: Review, status: number, body: Buffer): ProbeResult {
  return { ...judge(subject, review, status, body), httpStatus: status };
}
