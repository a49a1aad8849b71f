import { styleText } from 'node:util';
import type { Finding, Status } from '@/lib/model/finding';
import { plain } from '@/server/printable';

export const EXIT = { ok: 0, failing: 1, cannotTell: 2 } as const;

const COLOURS = {
  down: 'red',
  degraded: 'yellow',
  unknown: 'magenta',
  serving: 'green',
  inactive: 'gray',
  critical: 'red',
  warning: 'yellow',
  advice: 'gray',
} as const;

export function label(word: Status | Finding['severity'], width = 0): string {
  const text = word.padEnd(width);
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(COLOURS[word], text) : text;
}

export function findingLines({ code, severity, summary, observed, consequence, fix }: Finding): string[] {
  const details = [
    `Observed: ${observed}`,
    `So: ${consequence}`,
    `More: hookline docs ${code}`,
    `Fix: ${fix.text}`,
  ].map((line) => `  ${plain(line)}`);
  // Not indented: a here-document must paste as it stands.
  return [`${label(severity)} ${code}: ${plain(summary)}`, ...details, ...(fix.command ? [plain(fix.command)] : [])];
}

/** Each grave finding in full, then a line for each piece of advice. */
export function findingsInWords(findings: Finding[]): string[] {
  const grave = findings.filter(({ severity }) => severity !== 'advice');
  const advice = findings.filter(({ severity }) => severity === 'advice');
  return [
    ...grave.flatMap((finding) => ['', ...findingLines(finding)]),
    ...(advice.length > 0 ? ['', ...advice.map((finding) => findingLines(finding)[0] ?? '')] : []),
  ];
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}
