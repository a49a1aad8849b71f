export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function iso(time: number): string {
  return new Date(time).toISOString();
}

/** To the second, for a sentence. */
export function utc(time: number): string {
  return `${iso(time).slice(0, 19).replace('T', ' ')} UTC`;
}

/** "150 ms", "3.6 s", "12 min", "5 h", "41 days". */
export function duration(ms: number): string {
  const tenths = (unit: number): number => Math.round((ms / unit) * 10) / 10;
  if (Math.round(ms) < SECOND) return `${Math.round(ms)} ms`;
  if (ms < 100 * SECOND) return `${tenths(SECOND)} s`;
  if (ms < 100 * MINUTE) return `${Math.round(ms / MINUTE)} min`;
  if (ms < 2 * DAY) return `${Math.round(ms / HOUR)} h`;
  return `${Math.floor(ms / DAY)} days`;
}

export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}

/** "a", "a and b", "a, b, c and 4 more". */
export function list(items: Iterable<string>, most = 3, conjunction = 'and'): string {
  const all = [...new Set(items)];
  const shown = all.length > most + 1 ? [...all.slice(0, most), `${all.length - most} more`] : all;
  const last = shown.pop() ?? '';
  return shown.length > 0 ? `${shown.join(', ')} ${conjunction} ${last}` : last;
}

export function capitalize(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A clause as a sentence. */
export function sentence(clause: string): string {
  return /[.!?]$/.test(clause) ? capitalize(clause) : `${capitalize(clause)}.`;
}

/** A command line in which every word stays one literal word in a POSIX shell. */
export function shell(...words: string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(' ');
}
