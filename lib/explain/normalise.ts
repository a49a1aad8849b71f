/** Pasted text in two forms: one to quote, and one to search. */
export interface Normalised {
  /** With escapes undone, and colours and frames removed. */
  readable: string;
  /** In lower case, with one kind of quote and no white space, so that it does not matter where lines were wrapped. */
  squeezed: string;
  /** For each character of `squeezed`, its place in `readable`. */
  places: number[];
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes begin with one.
const COLOUR = /(?:\u001b|\\{1,8}(?:u001b|x1b|033|e))\[[\d;]{0,20}[a-z]/gi;
/** Escapes nest: a log line in JSON, in a log line in JSON. */
const ESCAPE = /\\{1,16}(?:u([\da-fA-F]{4})|([nrt])|(?=["'/]))/g;
const WHITE: Record<string, string> = { n: '\n', r: '', t: ' ' };
const ENTITY = /&(?:quot|#34|#x22|#39|apos);/g;
/** Terraform and k9s draw frames, and chat tools add marks of no width. */
const DECORATION = /[\u2500-\u257f\u200b-\u200d\ufeff]/g;
const LINE_PREFIX = /^[ \t]{0,16}(?:[>|][ \t]?){1,4}/gm;
const QUOTE = /["'`“”‘’]/;
const SKIPPED = /[\s\\]/;

export function normalise(text: string): Normalised {
  const readable = text
    .replace(COLOUR, '')
    .replace(ESCAPE, (_, code?: string, letter?: string) =>
      code ? String.fromCharCode(Number.parseInt(code, 16)) : (WHITE[letter ?? ''] ?? ''),
    )
    .replace(ENTITY, '"')
    .replace(DECORATION, '')
    .replace(/\r\n?/g, '\n')
    .replace(LINE_PREFIX, '');
  const kept: string[] = [];
  const places: number[] = [];
  for (let place = 0; place < readable.length; place++) {
    const raw = readable.charAt(place);
    const character = QUOTE.test(raw) ? '"' : raw.toLowerCase().charAt(0);
    // CSV and YAML escape a quote by doubling it.
    if (SKIPPED.test(raw) || (character === '"' && kept.at(-1) === '"')) continue;
    kept.push(character);
    places.push(place);
  }
  return { readable, squeezed: kept.join(''), places };
}

/** A pattern for the squeezed text, written with its spaces for the reader's sake. */
export function words(pattern: RegExp): RegExp {
  return new RegExp(pattern.source.replaceAll(' ', ''), pattern.flags);
}
