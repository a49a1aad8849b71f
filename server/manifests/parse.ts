import {
  Composer,
  type CST,
  type Document,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  Parser,
  type Tags,
} from 'yaml';
import { z } from 'zod';
import { UserError } from '@/server/user-error';

/** The deepest CRD schemas in use nest about 40 levels. */
export const MAX_DEPTH = 200;
/** In one document. Each is looked up among all that precede it. */
export const MAX_ALIASES = 1000;
/** With no aliases a document has fewer values than characters. Aliases may multiply them by this much. */
const MAX_EXPANSION = 20;

const Typed = z.looseObject({ apiVersion: z.string().min(1), kind: z.string().min(1) });
export type KubernetesObject = z.infer<typeof Typed>;

type Path = readonly PropertyKey[];

export interface Manifest {
  file: string;
  line: number;
  object: KubernetesObject;
  /** The line of a field, or of its nearest ancestor that is there. */
  lineOf(path: Path): number;
}

/** Kubernetes reads YAML 1.1, in which `yes` is true, but leaves dates and `12:30` as text. */
const DIALECT = {
  version: '1.1',
  uniqueKeys: false,
  logLevel: 'error',
  customTags: (tags: Tags): Tags =>
    tags.filter((tag) => typeof tag === 'string' || !(tag.tag.endsWith(':timestamp') || tag.format === 'TIME')),
} as const;

type Fail = (offset: number, problem: string) => never;

/** Composing recurses, so the limits are checked while the text is still being split. */
function* tokensOf(text: string, lines: LineCounter, fail: Fail): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  let aliases = 0;
  let previous = '';
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    // The lexer announces each scalar with a control character, so text that begins with a star is not counted.
    if (lexeme.startsWith('*') && previous !== '\x1f') aliases += 1;
    if (lexeme === '---') aliases = 0;
    previous = lexeme;
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH) fail(parser.offset, `it nests more than ${MAX_DEPTH} levels deep`);
    if (aliases > MAX_ALIASES) fail(parser.offset, `it has more than ${MAX_ALIASES} aliases in one document`);
  }
  yield* parser.end();
}

function contentOf(document: Document.Parsed, fail: Fail): unknown {
  const [start, end] = document.contents?.range ?? document.range;
  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIASES + 1 });
  } catch (error) {
    fail(
      start,
      error instanceof RangeError
        ? 'an alias refers to itself'
        : `its aliases cannot be expanded: ${error instanceof Error ? error.message : error}`,
    );
  }
  let budget = (end - start + 1) * MAX_EXPANSION;
  const walk = (each: unknown, depth: number): void => {
    budget -= 1;
    if (budget < 0) fail(start, `its aliases expand to more than ${MAX_EXPANSION} times its size`);
    if (depth > MAX_DEPTH) fail(start, `its aliases nest more than ${MAX_DEPTH} levels deep, or refer to themselves`);
    if (typeof each === 'object' && each !== null) for (const child of Object.values(each)) walk(child, depth + 1);
  };
  walk(value, 0);
  return value;
}

function offsetOf(document: Document.Parsed, path: Path): number {
  let node: unknown = document.contents;
  let offset = document.contents?.range[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.findLast(({ key }) => isScalar(key) && key.value === step) : undefined;
    node = isSeq(node) && typeof step === 'number' ? node.items[step] : pair?.value;
    const mark = pair?.key ?? node;
    if (!isNode(mark)) break;
    offset = mark.range?.[0] ?? offset;
  }
  return offset;
}

/** The items of a List, which the API itself sends without their kind. */
function itemsOf({ apiVersion, kind, items }: KubernetesObject): unknown[] | undefined {
  if (!kind.endsWith('List') || items === undefined) return undefined;
  if (!Array.isArray(items)) return items === null ? [] : undefined;
  return kind === 'List' ? items : items.map((item) => ({ apiVersion, kind: kind.slice(0, -'List'.length), ...item }));
}

/**
 * The objects in YAML or JSON text. A document that is no Kubernetes object is an error, unless `skipOthers` is set.
 * Errors never quote the text, which may hold a Secret.
 */
export function* parseManifests(source: string, file: string, skipOthers = false): Generator<Manifest> {
  // YAML counts a lone carriage return as a line break, and the library does not.
  const lined = source.replace(/\r(?!\n)/g, '\n');
  // JSON objects one after another, as jq prints them, become documents with no line added.
  const text = lined.trimStart().startsWith('{') ? lined.replace(/(?<=\}\r?\n)(?=\{)/g, '--- ') : lined;
  const lines = new LineCounter();
  const fail: Fail = (offset, problem) => {
    throw new UserError(`${file}:${lines.linePos(offset).line}: ${problem}.`);
  };

  function* objectsIn(document: Document.Parsed, value: unknown, at: Path): Generator<Manifest> {
    const object = Typed.safeParse(value).data;
    const items = Array.isArray(value) ? value : object && itemsOf(object);
    if (items) {
      const within = object ? [...at, 'items'] : at;
      for (const [index, item] of items.entries()) yield* objectsIn(document, item, [...within, index]);
    } else if (object) {
      const lineOf = (path: Path): number => lines.linePos(offsetOf(document, [...at, ...path])).line;
      yield { file, line: lineOf([]), object, lineOf };
    } else if (value !== null && !skipOthers) {
      fail(offsetOf(document, at), 'this is not a Kubernetes object: it needs an apiVersion and a kind');
    }
  }

  for (const document of new Composer(DIALECT).compose(tokensOf(text, lines, fail), true, text.length)) {
    const [error] = document.errors;
    if (error) fail(error.pos[0], `not valid YAML or JSON: ${error.message.replace(/(?<=\w): .*/s, '')}`);
    yield* objectsIn(document, contentOf(document, fail), []);
  }
}
