import { createHash } from 'node:crypto';

/** An id for some content: short, and still far from any collision. */
export function digest(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16);
}
