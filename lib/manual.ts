import page from '../docs/findings.md?raw';

export interface ManualEntry {
  code: string;
  group: string;
  paragraphs: string[];
}

function entriesOf(markdown: string): ManualEntry[] {
  const entries: ManualEntry[] = [];
  let group = '';
  for (const block of markdown.trim().split(/(?:\r?\n){2,}/)) {
    if (block.startsWith('## ')) group = block.slice(3);
    else if (block.startsWith('### ')) entries.push({ code: block.slice(4), group, paragraphs: [] });
    else entries.at(-1)?.paragraphs.push(block.replace(/\r?\n/g, ' '));
  }
  return entries;
}

/** The entries of docs/findings.md, which is bundled with the program. Their only markup is `code`. */
export const MANUAL = entriesOf(page);
