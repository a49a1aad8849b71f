import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { log } from './log';
import { flagOf, parseValue, SETTINGS, type Setting, type Settings } from './settings';
import { readSettingsFile } from './settings-file';
import { UserError } from './user-error';

type Environment = Record<string, string | undefined>;
/** The settings that one place gives, each with the words that name its origin in an error. */
type Layer = Map<string, { value: unknown; origin: string }>;

const TABLE = new Map(Object.entries<Setting>(SETTINGS));
const Switch = z.stringbool('must be true or false');
const Text = z.string('must be a single value').min(1, 'must not be empty');
const Texts = z.union([Text.transform((text) => [text]), z.array(Text)], 'must be a list of values');

export function variableOf(name: string): string {
  return `HOOKLINE_${flagOf(name).slice(2).replaceAll('-', '_').toUpperCase()}`;
}

/** The kubelet gives every pod such variables for a Service named hookline (pkg/kubelet/envvars/envvars.go). */
function isServiceLink(variable: string, value: string): boolean {
  return /_SERVICE_(HOST|PORT)|_PORT_\d+_/.test(variable) || (/_PORT$/.test(variable) && value.includes('://'));
}

function environmentLayer(environment: Environment): Layer {
  const known = new Map([...TABLE].map((entry) => [variableOf(entry[0]), entry]));
  const layer: Layer = new Map();
  for (const [origin, text] of Object.entries(environment)) {
    if (!origin.startsWith('HOOKLINE_') || origin === 'HOOKLINE_CONFIG' || !text || isServiceLink(origin, text))
      continue;
    const entry = known.get(origin);
    if (!entry) {
      log.warn(`The variable ${origin} is not a setting, and is ignored.`);
      continue;
    }
    const [name, { value, repeats }] = entry;
    // A value from a Secret often ends in a newline.
    const trimmed = text.trim();
    if (!value) layer.set(name, { origin, value: parseValue(Switch, trimmed, origin) });
    else layer.set(name, { origin, value: repeats ? trimmed.split(/\s*,\s*/).filter(Boolean) : trimmed });
  }
  return layer;
}

function fileLayer(path: string): Layer {
  const letters = (name: string): string => name.toLowerCase().replace(/[^a-z]/g, '');
  const layer: Layer = new Map();
  for (const [name, raw] of Object.entries(readSettingsFile(path))) {
    const setting = TABLE.get(name);
    if (!setting) {
      const meant = [...TABLE.keys()].find((known) => letters(known) === letters(name));
      // With a space left out, a secret URL becomes part of the key.
      const shown = JSON.stringify(name.replace(/([:=/]).+/s, '$1…'));
      throw new UserError(`In ${path}, ${shown} is not a setting${meant ? `: write ${meant}` : ''}.`);
    }
    if (raw === null) continue;
    const origin = `In ${path}, ${name}`;
    const read = <Value>(schema: z.ZodType<Value>): Value => parseValue(schema, raw, origin, setting.secret);
    const place = (text: string): string =>
      setting.value === 'FILE' || setting.value === 'DIR' ? resolve(dirname(path), text) : text;
    if (!setting.value) layer.set(name, { origin, value: read(Switch) });
    else layer.set(name, { origin, value: setting.repeats ? read(Texts).map(place) : place(read(Text)) });
  }
  return layer;
}

/** A flag beats a variable, which beats the file. A value that is overridden must still be right. */
export function readSettings(flags: Record<string, unknown>, environment: Environment = process.env): Settings {
  const file = flags.config ?? (environment.HOOKLINE_CONFIG || undefined);
  const layers = [environmentLayer(environment), ...(typeof file === 'string' ? [fileLayer(file)] : [])];
  const entries = [...TABLE].map(([name, { schema, secret }]) => {
    const given = [{ value: flags[name], origin: flagOf(name) }, ...layers.map((layer) => layer.get(name))];
    const values = given.flatMap((each) =>
      each?.value === undefined ? [] : [parseValue(schema, each.value, each.origin, secret)],
    );
    return [name, values[0] ?? schema.parse(undefined)];
  });
  return Object.fromEntries(entries) as Settings;
}
