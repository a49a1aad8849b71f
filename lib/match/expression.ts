import { type ASTNode, Environment, type ParseResult, serialize } from '@marcbachmann/cel-js';

/** A matchCondition, split at its logical operators so that one part can decide it while another is unknown. */
export type Expression =
  | { op: '&&' | '||'; parts: Expression[] }
  | { op: '!'; part: Expression }
  | { op: 'test'; run: ParseResult; reads: string[][] }
  | { op: 'opaque' };

const environment = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  limits: { maxAstNodes: 2000 },
});

/** Those that cel-js and Kubernetes' cel-go agree on. Its `split` and `lowerAscii`, for two, differ at the edges. */
const FAITHFUL = new Set(['has', 'size', 'startsWith', 'endsWith', 'contains', 'hasValue', 'orValue']);
const LOOPS = new Set(['all', 'exists', 'exists_one', 'filter', 'map']);
/** Each level multiplies the work, and cel-js has no cost limit. */
const MAX_LOOP_DEPTH = 2;

/** Whether JavaScript reads the pattern as RE2 does, and cannot backtrack for long over it. */
function isPlainPattern(pattern: unknown): boolean {
  if (typeof pattern !== 'string' || !/^(?:[\w\-/:@.^$|()[\]*+?]|\\[.\-/dw])*$/.test(pattern)) return false;
  return (
    !/\(\?|\)[*+]|\[\^?\]|\[:/.test(pattern) &&
    (pattern.match(/[*+]/g) ?? []).length <= 2 &&
    pattern.split(/[(?]/).length <= 6
  );
}

/** `a.b["c"]` as its names, or undefined for anything that is not such a chain. */
function pathOf(node: ASTNode): string[] | undefined {
  if (node.op === 'id') return [node.args];
  let key: unknown;
  if (node.op === '.' || node.op === '.?') key = node.args[1];
  else if (node.op === '[]' || node.op === '[?]') key = node.args[1].op === 'value' && node.args[1].args;
  else return undefined;
  const parent = pathOf(node.args[0]);
  return parent && typeof key === 'string' ? [...parent, key] : undefined;
}

function isNode(value: unknown): value is ASTNode {
  return typeof value === 'object' && value !== null && 'op' in value;
}

/** The fields that it reads, or undefined if it calls something that we cannot run faithfully. */
function readsOf(node: ASTNode, bound: string[]): string[][] | undefined {
  if (node.op === 'value') return [];
  const path = pathOf(node);
  if (path) return bound.includes(path[0] ?? '') ? [] : [path];
  let inner = bound;
  if (node.op === 'rcall' && LOOPS.has(node.args[0])) {
    const [variable] = node.args[2];
    // A variable named after one of the roots would hide the receiver's own read.
    if (variable?.op !== 'id' || /^(request|object|oldObject)$/.test(variable.args)) return undefined;
    if (bound.length === MAX_LOOP_DEPTH) return undefined;
    inner = [...bound, variable.args];
  } else if (node.op === 'rcall' && node.args[0] === 'matches') {
    if (node.args[2][0]?.op !== 'value' || !isPlainPattern(node.args[2][0].args)) return undefined;
  } else if ((node.op === 'call' || node.op === 'rcall') && !FAITHFUL.has(node.args[0])) return undefined;
  const children: unknown[] = [node.args].flat(2);
  const reads = children.filter(isNode).map((child) => readsOf(child, inner));
  return reads.every((each) => each !== undefined) ? reads.flat() : undefined;
}

function split(node: ASTNode): Expression {
  if (node.op === '&&' || node.op === '||') return { op: node.op, parts: node.args.map(split) };
  if (node.op === '!_') return { op: '!', part: split(node.args) };
  const reads = readsOf(node, []);
  return reads ? { op: 'test', run: environment.parse(serialize(node)), reads } : { op: 'opaque' };
}

export function parseExpression(source: string): Expression {
  try {
    return split(environment.parse(source).ast);
  } catch {
    return { op: 'opaque' };
  }
}
