// JSON Lines: a header, a line for each observation, and a last line that counts them.
import { z } from 'zod';
import { parseJson } from '../json';
import { BACKEND_FACTS, CLUSTER, CLUSTER_FACTS, type Observation } from '../model/facts';
import { backendId } from '../model/target';
import { Chapter, RecordingInfo } from '../wire/common';
import { LIMITS, type Recording } from './recording';
import { workOf } from './work';

export const FORMAT = 'hookline-recording';
export const VERSION = 1;

/** The message completes a sentence that begins with the file's name. */
export class BadRecording extends Error {}

export const CUT_SHORT = 'is cut short: its end is missing. Copy or export it again';
const FOREIGN = 'is not a Hookline recording';

/** No fact holds a larger number than a certificate's last day, and a much larger one is no date at all. */
const LARGEST = Date.UTC(10_000, 0);
const Instant = z.int().min(0);
const Label = z.object({ format: z.literal(FORMAT), version: z.int().min(1) });
const Header = RecordingInfo.omit({ demo: true })
  .extend({
    title: z.string().max(LIMITS.titleLength),
    chapters: z.array(Chapter).max(LIMITS.chapters),
    floor: Instant,
    floors: z.array(z.tuple([z.string(), Instant])),
  })
  .refine(({ from, to, floor }) => floor <= Date.parse(from) && from <= to, 'its times are out of order')
  .refine(
    ({ from, to, chapters }) => chapters.every((each) => from <= each.from && each.from <= each.to && each.to <= to),
    'a chapter lies outside the recording',
  );
const Row = z.tuple([Instant, z.string(), z.string(), z.string(), z.unknown()]);
const Trailer = z.strictObject({ observations: z.int() });

const amount = (number: number): string => number.toLocaleString('en');

export function checkBytes(bytes: number, verb = 'is larger than'): void {
  if (bytes > LIMITS.bytes) throw new BadRecording(`${verb} ${LIMITS.bytes / 2 ** 20} MiB, the limit for a recording`);
}

function checkCount(count: number): void {
  if (count > LIMITS.observations)
    throw new BadRecording(`holds more than ${amount(LIMITS.observations)} observations, the limit for a recording`);
}

function checkLength(line: string): string {
  if (line.length > LIMITS.lineLength)
    throw new BadRecording(
      `has a line of more than ${amount(LIMITS.lineLength)} characters, the limit for a recording`,
    );
  return line;
}

function checkWork(observations: Observation[]): void {
  if (workOf(observations) > LIMITS.work)
    throw new BadRecording('would take too much work to replay: it has too many changes to backends of this size');
}

/** Throws BadRecording rather than write what could not be read. */
export function* linesOf({ observations, ...header }: Recording): Generator<string> {
  checkCount(observations.length);
  checkWork(observations);
  const line = (value: unknown): string => `${checkLength(JSON.stringify(value))}\n`;
  yield line({ format: FORMAT, version: VERSION, ...header });
  for (const { at, scope, kind, key, value } of observations) yield line([at, scope, kind, key, value]);
  yield line({ observations: observations.length });
}

function shapeFault(value: unknown, depth = 1): string | undefined {
  if (typeof value === 'number') return Math.abs(value) > LARGEST ? 'a number is out of range' : undefined;
  if (typeof value !== 'object' || value === null) return undefined;
  if (depth > LIMITS.nesting) return `it is nested more than ${LIMITS.nesting} deep`;
  for (const item of Object.values(value)) {
    const fault = shapeFault(item, depth + 1);
    if (fault) return fault;
  }
  return undefined;
}

/** Goes through the text a line at a time, so that a fault early on costs no more than its own line. */
class Lines {
  private number = 0;
  private offset = 0;

  constructor(private readonly text: string) {}

  /** Whether nothing but white space is left. */
  get ended(): boolean {
    const more = /\S/g;
    more.lastIndex = this.offset;
    return !more.test(this.text);
  }

  next(): unknown {
    const newline = this.text.indexOf('\n', this.offset);
    const end = newline < 0 ? this.text.length : newline;
    const value = parseJson(checkLength(this.text.slice(this.offset, end)));
    this.offset = end + 1;
    this.number++;
    if (value === undefined) throw this.ended ? new BadRecording(CUT_SHORT) : this.damage('it is not JSON');
    return value;
  }

  check<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
    const fault = shapeFault(value);
    if (fault) throw this.damage(fault);
    const parsed = schema.safeParse(value);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    throw this.damage(`${[what, ...(issue?.path ?? [])].join('.')}: ${issue?.message}`);
  }

  damage(fault: string): BadRecording {
    return new BadRecording(
      `is damaged at line ${amount(this.number)} (${fault.slice(0, 200).replace(/\p{C}/gu, '?')})`,
    );
  }
}

function readObservation(lines: Lines, row: unknown): Observation {
  const [at, scope, kind, key, raw] = lines.check(Row, row, 'observation');
  const schemas: Record<string, z.ZodType> = scope === CLUSTER ? CLUSTER_FACTS : BACKEND_FACTS;
  const schema = Object.hasOwn(schemas, kind) ? schemas[kind] : undefined;
  if (!schema) throw lines.damage(`there is no kind of fact "${kind}" here`);
  // The value has passed the schema of its kind.
  const observation = {
    at,
    scope,
    kind,
    key,
    value: raw === null ? null : lines.check(schema, raw, kind),
  } as Observation;
  if (observation.kind === 'target' && observation.value) {
    const { id, address } = observation.value;
    if (id !== key || backendId(address) !== scope) throw lines.damage('a target is filed under a wrong name');
  }
  return observation;
}

/** Throws BadRecording. */
export function parseRecording(text: string): Recording {
  if (text === '') throw new BadRecording('is empty');
  if (!text.slice(0, LIMITS.lineLength).includes(`"${FORMAT}"`)) throw new BadRecording(FOREIGN);
  const lines = new Lines(text);
  const first = lines.next();
  const label = Label.safeParse(first);
  if (!label.success) throw new BadRecording(FOREIGN);
  if (label.data.version > VERSION) {
    throw new BadRecording(
      `is from a newer Hookline: its format is version ${label.data.version}, and this one reads ${VERSION}. Upgrade Hookline`,
    );
  }
  const header = lines.check(Header, first, 'header');

  const observations: Observation[] = [];
  let row = lines.next();
  for (; Array.isArray(row); row = lines.next()) {
    checkCount(observations.length + 1);
    observations.push(readObservation(lines, row));
  }
  const promised = lines.check(Trailer, row, 'end').observations;
  if (promised !== observations.length)
    throw lines.damage(`it counts ${amount(promised)} observations, and there are ${amount(observations.length)}`);
  if (!lines.ended) throw lines.damage('more follows the end');
  observations.sort((a, b) => a.at - b.at);
  checkWork(observations);
  return { ...header, observations };
}
