import { expect, test } from 'vitest';
import { asYaml } from './rule';

test.for(['on', 'no', 'y', '010', '1e3'])('the name %s stays a string for kubectl', (name) => {
  expect(asYaml({ name })).toBe(`name: "${name}"\n`);
});
