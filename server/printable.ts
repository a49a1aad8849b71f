/** A peer's text as one bounded line, without characters that move a cursor or change the writing direction. */
export function printable(text: string, maxLength: number): string {
  const line = text
    .slice(0, maxLength)
    .replace(/[\p{C}\s]+/gu, ' ')
    .trim();
  return text.length > maxLength ? `${line}…` : line;
}

/** Cluster text must not drive the terminal. */
export function plain(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, ' ');
}
