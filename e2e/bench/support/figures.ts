import { readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

/** User and system time of all of a process's threads. */
export function cpuMs(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
}

export function memoryMiB(pid: number | undefined, field: 'VmRSS' | 'VmHWM' = 'VmRSS'): number {
  return Number(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024;
}

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? Number.NaN;
}

export function spread(values: number[]): string {
  const [median, p95] = [0.5, 0.95].map((share) => Math.round(percentile(values, share)));
  return `median ${median} ms, p95 ${p95} ms (${values.length} trials)`;
}

export function report(measure: string, figure: string): void {
  console.log(`    ${measure}: ${figure}`);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

export async function median(work: () => Promise<unknown>, trials = 5): Promise<number> {
  const times: number[] = [];
  for (const _ of range(trials)) times.push(await timed(work));
  return percentile(times, 0.5);
}

export async function inBatches<Item>(items: Item[], work: (item: Item) => Promise<unknown>, size = 20): Promise<void> {
  for (let index = 0; index < items.length; index += size)
    await Promise.all(items.slice(index, index + size).map(work));
}

export const range = (length: number): number[] => Array.from({ length }, (_, index) => index);
