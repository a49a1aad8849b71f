import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { MANUAL } from './manual';

/** A rule gives its code as a field, or as a key in a table of explanations. */
const CODE = /\bcodes?: \[?'([a-z][a-z-]+)'|^ {2}'([a-z]+(?:-[a-z]+)+)': (?!')/gm;

const sources = ['rules', 'rollout', 'health', 'explain'].flatMap((folder) =>
  readdirSync(join(import.meta.dirname, folder), { recursive: true })
    .filter((file) => /(?<!\.test)\.ts$/.test(file))
    .map((file) => readFileSync(join(import.meta.dirname, folder, file), 'utf8')),
);
const codes = new Set(sources.flatMap((text) => [...text.matchAll(CODE)].map(([, field, key]) => field ?? key)));

test('docs/findings.md has one entry for each code in the source', () => {
  const documented = MANUAL.map(({ code }) => code);
  expect(codes.size).toBeGreaterThan(40);
  expect([...codes].filter((code) => !documented.includes(code))).toEqual([]);
  expect(new Set(documented).size).toBe(documented.length);
});

test.each(MANUAL)('$code says what it is and what to do, in markup that the page can show', ({ paragraphs }) => {
  expect(paragraphs.length).toBeGreaterThan(1);
  for (const paragraph of paragraphs) expect(paragraph.replace(/`[^`]+`/g, '')).not.toMatch(/[`*|[]|^- /);
});
