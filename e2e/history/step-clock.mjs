// Loaded with --import. A test may not set the machine's clock, so this moves the one that the process reads.
import { readFileSync } from 'node:fs';

const real = Date.now;
let offsetMs = 0;
Date.now = () => real() + offsetMs;
process.on('SIGUSR2', () => {
  offsetMs = Number(readFileSync(process.env.CLOCK_OFFSET_FILE, 'utf8'));
});
