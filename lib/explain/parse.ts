import { type Normalised, normalise, words } from './normalise';
import { API_UNAVAILABLE, BAD_REPLY, type Fault, NOT_READY, symptomIn, UNSAID } from './symptoms';
import { type Stamp, stampsIn } from './times';

export const MAX_TEXT_LENGTH = 2 ** 20;
export const MAX_CLUES = 200;
/** How much may follow an error's first words: two names of 253 characters, and the cause. */
const SEGMENT = 900;
const MAX_QUOTE = 700;
/** How far a time may stand before its error, on an earlier line of a record that was wrapped. */
const STAMP_REACH = 600;

export type Subject =
  | { type: 'webhook'; name: string }
  | { type: 'conversion'; group: string; kind?: string }
  /** White space is gone, so `group` may begin with the word before it, and `version` be cut short. */
  | { type: 'api'; group: string; version?: string }
  /** It gives a URL and no name. */
  | { type: 'address' }
  /** It names nothing. */
  | { type: 'some-api' }
  | { type: 'timeout' };

/** One error in a text. */
export interface Clue {
  subject: Subject;
  /** Absent for a denial that may well be a policy's. */
  fault?: Fault;
  denial?: { forbidden: boolean };
  /** What the API server dialled. */
  url?: { host: string; port: number; path: string };
  time?: Pick<Stamp, 'at' | 'zoneless'>;
  /** The error's own words, on one line. */
  quote: string;
  /** A short text that parses to this clue again. */
  excerpt: string;
}

interface Anchor {
  pattern: RegExp;
  subject(match: RegExpExecArray): Subject;
  denies?: true;
  /** These words also occur within other errors, and count only where they stand alone. */
  weak?: true;
}

const webhook = ([, name = '']: RegExpExecArray): Subject => ({ type: 'webhook', name });
const api = ([, group = '', version]: RegExpExecArray): Subject => ({ type: 'api', group, version });

const WORDINGS: Anchor[] = [
  // Until Kubernetes 1.12 it said "admission webhook". Some tools drop the quotes.
  { pattern: /failed calling (?:admission)? webhook "?([a-z\d.-]{1,253})[":]/g, subject: webhook },
  { pattern: /failed calling webhook, failing (?:open|closed) ([a-z\d.-]{1,253}):/g, subject: webhook },
  { pattern: /admission webhook "?([a-z\d.-]{1,253}?)"? denied the request/g, subject: webhook, denies: true },
  { pattern: /admission webhook "([a-z\d.-]{1,253})" attempted to modify/g, subject: webhook },
  {
    pattern: /conversion webhook for ([a-z\d.-]{1,253})\/[a-z\d]{1,63}, kind=([a-z\d-]{1,67}?) (?:failed|returned)/g,
    subject: ([, group = '', kind]) => ({ type: 'conversion', group, kind }),
  },
  {
    pattern: /conversion webhook for &\{map\[apiversion:([a-z\d.-]{1,253})\//g,
    subject: ([, group = '']) => ({ type: 'conversion', group }),
  },
  { pattern: /stale groupversion discovery: ([a-z\d.-]{1,253})\/(v\d(?:(?:alpha|beta)\d)?)/g, subject: api },
  { pattern: /resource list for ([a-z\d.-]{1,253})\/(v\d(?:(?:alpha|beta)\d)?)/g, subject: api },
  {
    pattern:
      /(?<=apis:|,)([a-z\d.-]{1,253})\/(v\d{1,2}(?:(?:alpha|beta)\d{1,2})?): (?=the server|error trying|service unav|get "?https|received empty|an error on|unauthorized)/g,
    subject: api,
  },
  {
    pattern: /missing response from https:\/\/[^/]{1,300}\/apis\/([a-z\d.-]{1,253})\/(v\d(?:(?:alpha|beta)\d)?)/g,
    subject: api,
  },
  {
    pattern: /unable to handle the request \((?:get|list|post|put|patch|delete) [a-z\d-]{1,63}\.([a-z\d.-]{1,500})\)/g,
    subject: api,
  },
  { pattern: /metrics api not available/g, subject: () => ({ type: 'api', group: 'metrics.k8s.io' }) },
  { pattern: /post "?https:\/\/[a-z\d.-]{1,253}\.svc[:/]/g, subject: () => ({ type: 'address' }), weak: true },
  {
    pattern: /error trying to reach service|service unavailable(?!\))|currently unable to handle the request/g,
    subject: () => ({ type: 'some-api' }),
    weak: true,
  },
  {
    pattern:
      /did not complete within|unable to return a response in the time allotted|deadline exceeded|client\.timeout exceeded/g,
    subject: () => ({ type: 'timeout' }),
    weak: true,
  },
];
const ANCHORS = WORDINGS.map((anchor) => ({ ...anchor, pattern: words(anchor.pattern) }));

const URL_DIALLED = words(/post "?https:\/\/(\[[\da-f:]{2,45}\]|[a-z\d.-]{1,253})(?::(\d{1,5}))?(\/[^"?:]{0,300})?/);
/** kubectl names the status of a denial, and a Status in a log gives its code. */
const DENIAL_STATUS = words(/\((serviceunavailable|forbidden)\):|"?code"?:(503|403)/g);
const NOT_READY_WORDS = words(
  /not (?:yet)? (?:been)? (?:synced|reconciled)|not (?:ready|initialized) yet|still starting|try again (?:later|in a)/,
);
/** The start of a line that is no continuation of the last. */
const NEW_RECORD = /\n(?:\s{0,40}\n|Error|error:|Warning|[{$]|[IWEF]\d{4} |\d{4}[-/]\d\d)|","|"\}/;

interface Found {
  anchor: Anchor;
  match: RegExpExecArray;
}

/** The distinct errors in a text, in its order. Of one that repeats, the last time counts. */
export function parseErrors(text: string, now: number): { clues: Clue[]; more: boolean } {
  const normalised = normalise(text.slice(0, MAX_TEXT_LENGTH));
  const stamps = stampsIn(normalised, now);
  const found = ANCHORS.flatMap((anchor) =>
    [...normalised.squeezed.matchAll(anchor.pattern)].map((match) => ({ anchor, match })),
  );
  found.sort((a, b) => a.match.index - b.match.index);
  const strong = found.filter(({ anchor }) => !anchor.weak);

  const clues = new Map<string, Clue>();
  let [nextStrong, nextStamp, covered] = [0, 0, 0];
  for (const each of found) {
    const start = each.match.index;
    while ((strong[nextStrong]?.match.index ?? Infinity) <= start) nextStrong++;
    const limit = Math.min(start + SEGMENT, strong[nextStrong]?.match.index ?? Infinity);
    const isLeadIn = each.anchor.weak && limit < start + each.match[0].length;
    if ((each.anchor.weak && start < covered) || isLeadIn) continue;
    const place = normalised.places[start] ?? 0;
    while ((stamps[nextStamp]?.place ?? Infinity) < place) nextStamp++;
    const { clue, end } = clueAt(normalised, each, limit, [stamps[nextStamp - 1], stamps[nextStamp]]);
    covered = Math.max(covered, end);
    const key = JSON.stringify([clue.subject, clue.fault?.says, clue.url]);
    if (!clues.has(key) && clues.size === MAX_CLUES) return { clues: telling([...clues.values()]), more: true };
    clues.set(key, clue);
  }
  return { clues: telling([...clues.values()]), more: text.length > MAX_TEXT_LENGTH };
}

/** Drops what another clue says better: Helm's own timeout beside a webhook's failure, or a log line's preamble. */
function telling(clues: Clue[]): Clue[] {
  const named = clues.some(({ subject }) => subject.type !== 'timeout' && subject.type !== 'some-api');
  const hasCause = ({ subject }: Clue): boolean =>
    clues.some(
      (other) => other.fault && other.fault !== UNSAID && JSON.stringify(other.subject) === JSON.stringify(subject),
    );
  return clues.filter(
    (clue) => !(named && clue.subject.type === 'timeout') && !(clue.fault === UNSAID && hasCause(clue)),
  );
}

function clueAt(
  { readable, squeezed, places }: Normalised,
  { anchor, match }: Found,
  limit: number,
  [earlier, later]: (Stamp | undefined)[],
): { clue: Clue; end: number } {
  const start = match.index;
  const anchorEnd = start + match[0].length;
  const subject = anchor.subject(match);
  const found = anchor.denies ? undefined : symptomIn(squeezed.slice(anchorEnd, limit));
  const placeOf = (index: number): number => places[index] ?? readable.length;

  // The error ends with its record, which a wrapped line does not end.
  const isApi = subject.type === 'api' || subject.type === 'some-api';
  const sureUntil = placeOf(anchorEnd + (isApi ? 0 : (found?.end ?? 0)) - 1) + 1;
  const rest = readable.slice(sureUntil, Math.max(sureUntil, placeOf(limit)));
  const until = sureUntil + (NEW_RECORD.exec(rest)?.index ?? rest.length);
  let end = anchorEnd;
  while (end < limit && placeOf(end) < until) end++;
  const body = squeezed.slice(anchorEnd, end);
  const own = readable.slice(placeOf(start), until).replace(/\s+/g, ' ').trim();
  const quote = own.length > MAX_QUOTE ? `${own.slice(0, MAX_QUOTE)}…` : own;

  const [, host, port = 443, path = '/'] =
    (anchor.denies ? undefined : URL_DIALLED.exec(squeezed.slice(start, end))) ?? [];
  const url = host === undefined ? undefined : { host: host.replace(/^\[|\]$/g, ''), port: Number(port), path };
  const stamp = stampFor(readable, placeOf(start), until, earlier, later);
  const time = stamp && { at: stamp.at, zoneless: stamp.zoneless };
  const when = time ? `${new Date(time.at).toISOString().slice(0, time.zoneless ? -1 : undefined)} ` : '';

  if (anchor.denies) {
    const before =
      readable
        .slice(Math.max(0, placeOf(start) - 300), placeOf(start))
        .split(/(?=Error from)/)
        .at(-1) ?? '';
    const after = squeezed.slice(end, Math.min(limit, end + 80));
    const [, reason, code] =
      [...normalise(before).squeezed.matchAll(DENIAL_STATUS)].findLast(([, word]) => word) ??
      [...after.matchAll(DENIAL_STATUS)].find(([, , number]) => number) ??
      [];
    const forbidden = reason === 'forbidden' || code === '403';
    const unavailable = reason === 'serviceunavailable' || code === '503';
    const fault = unavailable || (!forbidden && NOT_READY_WORDS.test(body)) ? NOT_READY : undefined;
    const status = unavailable ? '(ServiceUnavailable): ' : forbidden ? '(Forbidden): ' : '';
    return { clue: { subject, fault, denial: { forbidden }, time, quote, excerpt: when + status + quote }, end };
  }
  const symptom = found && found.end <= body.length ? found.symptom : undefined;
  const excerpt = `${when}${subject.type === 'api' && match[0].startsWith(subject.group) ? ', ' : ''}${quote}`;
  return {
    clue: { subject, fault: faultOf(subject, symptom, body, url !== undefined), url, time, quote, excerpt },
    end,
  };
}

function faultOf({ type }: Subject, symptom: Fault | undefined, body: string, dialled: boolean): Fault {
  // The aggregator answers 503 in its own name, whatever is behind it.
  if (type === 'api' || type === 'some-api') return symptom && symptom.step !== 'handler' ? symptom : API_UNAVAILABLE;
  if (symptom) return symptom;
  const said = body.replace(words(/^:?(?:failed to call webhook:)?/), '');
  return !dialled && type !== 'timeout' && said.length > 10 && !/^(?:failed|post)/.test(said) ? BAD_REPLY : UNSAID;
}

/** The time before it on its line, or else its record's time after it, or else that of a line shortly before. */
function stampFor(readable: string, start: number, end: number, earlier?: Stamp, later?: Stamp): Stamp | undefined {
  const near = earlier && start - earlier.place <= STAMP_REACH ? earlier : undefined;
  if (near && !readable.slice(near.place, start).includes('\n')) return near;
  const inRecord = later?.keyed && later.place - end <= STAMP_REACH && !readable.slice(end, later.place).includes('\n');
  return inRecord ? later : near;
}
