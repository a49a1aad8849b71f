import type { Target } from './target';

/** `*` stands for any text, slashes included, and `?` for one character. Linear in practice, unlike a regular expression. */
function matchesGlob(glob: string, text: string): boolean {
  let [inGlob, inText, star, resume] = [0, 0, -1, 0];
  while (inText < text.length) {
    if (glob[inGlob] === '*') [star, resume] = [inGlob++, inText];
    else if (glob[inGlob] === '?' || glob[inGlob] === text[inText]) [inGlob, inText] = [inGlob + 1, inText + 1];
    else if (star >= 0) [inGlob, inText] = [star + 1, ++resume];
    else return false;
  }
  return /^\**$/.test(glob.slice(inGlob));
}

/** A pattern is a target's id, its webhook's name or its configuration's name, or a glob for any of them. */
export function matchesPattern(
  pattern: string,
  { id, name, configuration }: Pick<Target, 'id' | 'name' | 'configuration'>,
): boolean {
  return [id, name, configuration].some((text) => matchesGlob(pattern, text));
}
