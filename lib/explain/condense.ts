import { parseErrors } from './parse';

/**
 * Proxies refuse a request line of over 8 KiB. The stream's address holds the text encoded twice, beside other views,
 * and Node's 16 KiB for all headers must also hold the page's address as the Referer.
 */
const MAX_ENCODED_LENGTH = 6000;

function fits(text: string): boolean {
  const encoded = (value: string): string => new URLSearchParams({ value }).toString();
  return encoded(encoded(text)).length <= MAX_ENCODED_LENGTH;
}

/** A pasted text in a form that fits a URL: as it is, or else its errors alone, for as many as there is room. */
export function condense(text: string, now: number): { text: string; leftOut: number } {
  if (fits(text)) return { text, leftOut: 0 };
  const { clues } = parseErrors(text, now);
  if (clues.length === 0) return { text: text.slice(0, 300), leftOut: 0 };
  const kept: string[] = [];
  for (const { excerpt } of clues) if (fits([...kept, excerpt].join('\n\n'))) kept.push(excerpt);
  return { text: kept.join('\n\n'), leftOut: clues.length - kept.length };
}
