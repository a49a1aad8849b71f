import { DAY, SECOND } from '../text';
import type { Normalised } from './normalise';

export interface Stamp {
  at: number;
  /** The text gave no zone, and UTC was assumed. */
  zoneless: boolean;
  /** Where it stands in the readable text. */
  place: number;
  /** It is a record's own time, which may stand after the message. */
  keyed: boolean;
}

const KEY = '((?:time|ts|timestamp)"?[:=]"?|currenttime)?';
const CLOCK = String.raw`(\d\d:\d\d:\d\d)(?:[.,](\d{1,9}))?`;
const DATED = new RegExp(
  String.raw`(isafter|isbefore)?${KEY}(20\d\d)[-/](\d\d)[-/](\d\d)t?${CLOCK}(z|utc|[+-]\d\d:?\d\d)?`,
  'g',
);
/** klog gives neither year nor zone. */
const KLOG = /[iwef](\d\d)(\d\d)(\d\d:\d\d:\d\d\.\d{3})\d{3}/g;
const EPOCH = /"(?:ts|time|timestamp)":(\d{13}|\d{10}(?:\.\d{1,9})?|\d\.\d{1,20}e\+09)/g;

/** The times that log lines and conditions give, in the order of the text. A certificate's dates are none. */
export function stampsIn({ squeezed, places }: Normalised, now: number): Stamp[] {
  const stamps: Stamp[] = [];
  const add = ({ index }: RegExpExecArray, at: number, zoneless: boolean, keyed: boolean): void => {
    if (Number.isFinite(at)) stamps.push({ at: Math.round(at), zoneless, keyed, place: places[index] ?? 0 });
  };
  for (const match of squeezed.matchAll(DATED)) {
    const [, validity, key, year, month, day, clock, fraction = '', zone] = match;
    const offset = zone?.match(/\d/) ? `${zone.slice(0, 3)}:${zone.slice(-2)}` : 'Z';
    const at = Date.parse(`${year}-${month}-${day}T${clock}.${fraction.padEnd(3, '0').slice(0, 3)}${offset}`);
    if (!validity) add(match, at, zone === undefined, key !== undefined);
  }
  for (const match of squeezed.matchAll(KLOG)) {
    const inYear = (year: number): number => Date.parse(`${year}-${match[1]}-${match[2]}T${match[3]}Z`);
    const year = new Date(now).getUTCFullYear();
    add(match, inYear(year) > now + DAY ? inYear(year - 1) : inYear(year), true, false);
  }
  for (const match of squeezed.matchAll(EPOCH)) {
    const number = Number(match[1]);
    add(match, number > 1e11 ? number : number * SECOND, false, true);
  }
  return stamps.sort((a, b) => a.place - b.place);
}
