import { z } from 'zod';
import { concerns } from '@/lib/explain/candidates';
import { condense } from '@/lib/explain/condense';
import { MAX_TEXT_LENGTH, parseErrors } from '@/lib/explain/parse';
import type { Target } from '@/lib/model/target';
import { SECOND, utc } from '@/lib/text';
import { render } from '@/lib/views';
import { NO_ERROR_FOUND } from '@/lib/views/explain';
import { type Change, ExplainView, type Match, type WayOut } from '@/lib/wire/triage';
import { plain } from '@/server/printable';
import { readAtMost } from '@/server/read-at-most';
import { parseValue, type Settings } from '@/server/settings';
import { UserError } from '@/server/user-error';
import { look } from './look';
import { EXIT, findingsInWords, printJson } from './output';

async function readInput(): Promise<string> {
  const bytes = await readAtMost(process.stdin, MAX_TEXT_LENGTH);
  if (!bytes) throw new UserError('The text is longer than 1 MiB. Pass the lines around the error.');
  return bytes.toString();
}

const DASHBOARD_TIMEOUT_MS = 30 * SECOND;
const DashboardUrl = z.url({ protocol: /^https?$/, error: 'must be an address such as http://127.0.0.1:7380' });

/** A running dashboard has the history and the counters that one look lacks, and holds the lock on their file. */
async function askDashboard(address: string, whole: string): Promise<ExplainView> {
  const { text, leftOut } = condense(whole, Date.now());
  const url = new URL(`/api/v1/explain?${new URLSearchParams({ text })}`, address);
  const response = await fetch(url, { redirect: 'error', signal: AbortSignal.timeout(DASHBOARD_TIMEOUT_MS) }).catch(
    () => {
      throw new UserError(`No dashboard answers at ${url.origin}.`);
    },
  );
  if (response.status === 401)
    throw new UserError(`${url.origin} asks for a sign-in. Forward its --local-port instead.`);
  const view = ExplainView.safeParse(await response.json().catch(() => undefined)).data;
  if (!view) throw new UserError(`${url.origin} gave HTTP ${response.status}, and no explanation.`);
  return { ...view, truncated: view.truncated || leftOut > 0 };
}

export async function explain(
  words: string[],
  settings: Settings,
  flags: { json?: boolean; dashboard?: unknown },
): Promise<number> {
  const { json } = flags;
  const dashboard = parseValue(DashboardUrl.optional(), flags.dashboard, '--dashboard');
  const text = words.join(' ') === '-' ? await readInput() : words.join(' ');
  const { clues } = parseErrors(text, Date.now());
  if (clues.length === 0) {
    if (json) printJson({ matches: [] });
    throw new UserError(NO_ERROR_FOUND);
  }
  const wants = (target: Target): boolean => clues.some((clue) => concerns(clue, target));
  const view = await (dashboard
    ? askDashboard(dashboard, text)
    : look(settings, wants, (source) => render(source, 'explain', { text })));
  if (!dashboard && clues.some(({ time }) => time))
    console.error('To judge the text at its own time, ask a running dashboard: --dashboard URL.');
  if (view.truncated) console.error('The text holds more distinct errors than were read.');
  if (json) printJson(view);
  else console.log(describe(view).join('\n'));
  if (view.matches.some(({ ongoing }) => ongoing)) return EXIT.failing;
  const settled = view.matches.every(
    ({ kind, status }) => kind !== 'suspect' && (kind === 'denial' || status !== 'unknown'),
  );
  return settled && view.unmatched.length === 0 && !view.truncated && view.meta.freshness.state === 'live'
    ? EXIT.ok
    : EXIT.cannotTell;
}

function describe({ headline, matches, unmatched }: ExplainView): string[] {
  const others = matches.length > 0 ? unmatched : unmatched.slice(1);
  return [plain(headline.text), ...matches.flatMap(matchLines), ...others.flatMap(({ reason }) => ['', plain(reason)])];
}

function matchLines({ target, kind, status, ongoing, reasoning, findings, changes, wayOut }: Match): string[] {
  const told = findings.filter(({ severity }) => severity !== 'advice');
  const present = ongoing && status === 'serving' ? 'its probes pass' : `${status ?? 'gone'} now`;
  const [denial] = kind === 'denial' ? findings : [];
  return [
    '',
    plain(`${kind === 'suspect' ? 'Suspect: ' : ''}${target} (${present})`),
    `  ${plain(reasoning)}`,
    ...(denial ? [`  ${plain(denial.fix.text)}`] : []),
    ...findingsInWords(told),
    ...(changes.length > 0 ? ['', 'What changed:', ...changes.flatMap(changeLines)] : []),
    ...(wayOut ? wayOutLines(wayOut) : []),
  ];
}

function changeLines({ at, text, manager, differences }: Change): string[] {
  return [
    `  ${utc(Date.parse(at))}  ${text}${manager ? `, by ${manager}` : ''}`,
    ...differences.map(({ field, before = '(unset)', after = '(unset)' }) => `    ${field}: ${before} -> ${after}`),
  ].map(plain);
}

function wayOutLines({ text, command, undo, meanwhile, revertedBy }: WayOut): string[] {
  const warnings = [`Meanwhile: ${meanwhile}`, ...(revertedBy ? [revertedBy] : [])].map((line) => `  ${line}`);
  return ['', `The way out: ${text}`, ...warnings, command, 'To undo it:', undo].map(plain);
}
