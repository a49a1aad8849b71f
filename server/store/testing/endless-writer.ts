// Writes without pause until it is killed. It prints the number of each batch once that is committed.
import { writeSync } from 'node:fs';
import { T0 } from '@/lib/testing/world';
import { Run } from './simulation';

const run = new Run(process.argv[2], T0);
for (;;) {
  const batch = run.now;
  for (let key = 0; key < 50; key++) {
    const value = { labels: { batch: String(batch), padding: 'x'.repeat(500) }, terminating: false };
    run.put({ at: batch, scope: '', kind: 'namespace', key: String(key), value });
  }
  run.until(batch + 1);
  if (run.recorder.problem) throw new Error(run.recorder.problem);
  writeSync(1, `${batch}\n`);
}
