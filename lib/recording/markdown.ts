/** Characters that start no markup inside a line, on GitHub or in CommonMark. */
const HARMLESS = /^[\p{L}\p{N}.,:;%()'"/=+?-]*$/u;
/** What GitHub makes a link or an emoji of although it holds no markup. */
const ACTIVE = /:\/\/|www\.|:[^:]*[a-z+-][^:]*:|gh-\d/i;

function fenceFor(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return '`'.repeat(Math.max(least, longest + 1));
}

/** Controls and invisible characters could break a line, or reorder what the reader sees. */
function oneLine(text: string): string {
  return text.replace(/[\s\p{C}]+/gu, ' ').trim();
}

export function code(text: string): string {
  const line = oneLine(text) || '?';
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/**
 * Text that stays text, anywhere but at the start of a line or in a table. A backslash would not stop a mention or a
 * bare link, so each doubtful word goes into a code span.
 */
export function prose(text: string): string {
  return oneLine(text)
    .split(' ')
    .map((word) => (HARMLESS.test(word) && !ACTIVE.test(word) ? word : code(word)))
    .join(' ');
}

export function codeBlock(text: string, language: string): string {
  const lines = text.replace(/[^\P{C}\n]/gu, ' ');
  const fence = fenceFor(lines, 3);
  return `${fence}${language}\n${lines}\n${fence}`;
}
