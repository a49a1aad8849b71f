import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BACKEND, T0, World } from '../testing/world';
import { code, codeBlock, prose } from './markdown';
import { disturbedUpgrade } from './testing/story';

const rollout = `${BACKEND}@${T0 + 60_000}`;

test("a rollout's summary has its verdict, cause and timeline, even when asked halfway", () => {
  const { markdown } = disturbedUpgrade().view('summary', { rollout, at: T0 + 61_500 });
  for (const words of [
    '# Upgrade of `webhook`, 2030-01-01 00:01:00 UTC\n',
    '- **Verdict:** Disturbed: nothing served for 2 s, and only some calls could pass for 1 s.',
    '## Finding: `ready-not-serving`',
    '**Blip:** `validating/policy/check.example.com` down for 3 s',
    '- 2030-01-01 00:01:02.000 **Down** for 2 s: connection refused\n',
    '- Pod `c`: Ready after 0 ms, serving after 3 s\n',
  ])
    expect(markdown).toContain(words);
});

test("a range's summary says how much of it was seen", () => {
  const world = World.healthy().at(25_000).observer('off').at(100_000);
  const { markdown } = world.view('summary', { from: T0, backend: BACKEND });
  expect(markdown).toContain('- **Disruptions seen:** none\n- **Observed:** 1 target, with a known status for 25% of');
});

test.each([
  ['it took 3.6 s (about 40%), at 03:12:07.', 'it took 3.6 s (about 40%), at 03:12:07.'],
  ['see ![x](https://example.com/x.png)', 'see `![x](https://example.com/x.png)`'],
  ['<img src=x> &amp; *a* _b_ ~c~ $d$ \\', '`<img` `src=x>` `&amp;` `*a*` `_b_` `~c~` `$d$` `\\`'],
  ['@team #12 GH-3 :fire: www.example.com', '`@team` `#12` `GH-3` `:fire:` `www.example.com`'],
  ['a\n\n# b\u202e\x1b', 'a `#` b'],
  ['`a` ``b', '`` `a` `` ``` ``b ```'],
])('%j stays text', (text, expected) => expect(prose(text)).toBe(expected));

test('no text gets out of a code span or a code block', () => {
  expect(code('a`b\nc')).toBe('`` a`b c ``');
  expect(codeBlock('a\n```\n# b', 'sh')).toBe('````sh\na\n```\n# b\n````');
});

test("whatever a server said, the summary's markup is Hookline's own", () => {
  const outsideCode = (markdown) => markdown.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/gs, '');
  const markup = (detail) =>
    outsideCode(disturbedUpgrade(World.healthy(), `said ${detail}`).view('summary', { rollout }).markdown).replace(
      /[^\n`*_<>[\]!#@&|~\\$]/g,
      '',
    );
  const usual = markup('no');
  const unit = fc.constantFrom(...'`*_<>[]()!#@&|~\\$ \n\ra-', '```', '\n\n');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 20 }), (detail) => void expect(markup(detail)).toBe(usual)),
    { seed: 4, numRuns: 80 },
  );
});
