import { concerns } from '@/lib/explain/candidates';
import { MAX_CLUES, MAX_TEXT_LENGTH, parseErrors } from '@/lib/explain/parse';
import { utc } from '@/lib/text';
import { render } from '@/lib/views';
import { NO_ERROR_FOUND } from '@/lib/views/explain';
import type { Change, ExplainView, Match, WayOut } from '@/lib/wire/triage';
import type { Settings } from '@/server/settings';
import { UserError } from '@/server/user-error';
import { look } from './look';
import { EXIT, findingsInWords, plain, printJson } from './output';

async function readInput(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    size += chunk.length;
    if (size > MAX_TEXT_LENGTH) throw new UserError('The text is longer than 1 MiB. Pass the lines around the error.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

export async function explain(words: string[], settings: Settings, { json }: { json?: boolean }): Promise<number> {
  const text = words.join(' ') === '-' ? await readInput() : words.join(' ');
  const { clues } = parseErrors(text, Date.now());
  if (clues.length === 0) {
    if (json) printJson({ matches: [] });
    throw new UserError(NO_ERROR_FOUND);
  }
  const view = await look(
    settings,
    (target) => clues.some((clue) => concerns(clue, target)),
    (source) => render(source, 'explain', { text }),
  );
  if (view.truncated) console.error(`Only the first ${MAX_CLUES} distinct errors were read.`);
  if (json) printJson(view);
  else console.log(describe(view).join('\n'));
  if (view.matches.some(({ ongoing }) => ongoing)) return EXIT.failing;
  const settled = view.matches.every(
    ({ kind, status }) => kind !== 'suspect' && (kind === 'denial' || status !== 'unknown'),
  );
  return settled && view.unmatched.length === 0 ? EXIT.ok : EXIT.cannotTell;
}

function describe({ headline, matches, unmatched }: ExplainView): string[] {
  const others = matches.length > 0 ? unmatched : unmatched.slice(1);
  return [plain(headline.text), ...matches.flatMap(matchLines), ...others.flatMap(({ reason }) => ['', plain(reason)])];
}

function matchLines({ target, kind, status, reasoning, findings, changes, wayOut }: Match): string[] {
  const told = findings.filter(({ severity }) => severity !== 'advice');
  const [denial] = kind === 'denial' ? findings : [];
  return [
    '',
    plain(`${kind === 'suspect' ? 'Suspect: ' : ''}${target} (${status ?? 'gone'} now)`),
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
