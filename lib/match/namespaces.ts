import { getOrCreate } from '../collections';
import { memo } from '../memo';
import type { ClusterState } from '../model/facts';
import { type LabelSelector, requirementsOf } from '../model/selector';

/** The namespaces that one selector takes. */
export interface Selection {
  /** Every namespace, and for each whether it is taken. */
  names: readonly string[];
  taken: Uint8Array;
  count: number;
  /** False only for a namespace that is known, and not taken. */
  mayTake(name: string): boolean;
}

/** Testing 5,000 namespaces against each of 1,000 selectors takes seconds, so they are indexed by label. */
class Index {
  private readonly names: string[];
  private readonly positions: Map<string, number>;
  private readonly byLabel = new Map<string, Map<string, number[]>>();
  private readonly selections = new Map<string, Selection>();

  constructor(namespaces: ClusterState['namespace']) {
    this.names = [...namespaces.keys()];
    this.positions = new Map(this.names.map((name, position) => [name, position]));
    for (const [position, { labels }] of [...namespaces.values()].entries()) {
      for (const [key, value] of Object.entries(labels)) {
        getOrCreate(
          getOrCreate(this.byLabel, key, () => new Map()),
          value,
          () => [],
        ).push(position);
      }
    }
  }

  readonly select = memo((selector: LabelSelector) =>
    getOrCreate(this.selections, JSON.stringify(selector), () => this.compute(selector)),
  );

  private compute(selector: LabelSelector): Selection {
    let taken = new Uint8Array(this.names.length).fill(1);
    let count = taken.length;
    for (const { key, operator, values = [] } of requirementsOf(selector)) {
      const byValue = this.byLabel.get(key) ?? new Map<string, number[]>();
      const named = operator.endsWith('In') ? [...new Set(values)] : [...byValue.keys()];
      const hits = named.flatMap((value) => byValue.get(value) ?? []).filter((position) => taken[position]);
      const keeps = operator === 'In' || operator === 'Exists';
      if (keeps) taken = new Uint8Array(taken.length);
      for (const position of hits) taken[position] = Number(keeps);
      count = keeps ? hits.length : count - hits.length;
    }
    return { names: this.names, taken, count, mayTake: (name) => taken[this.positions.get(name) ?? -1] !== 0 };
  }
}

const indexOf = memo((namespaces: ClusterState['namespace']) => new Index(namespaces));

export function selectNamespaces({ namespace }: Pick<ClusterState, 'namespace'>, selector: LabelSelector): Selection {
  return indexOf(namespace).select(selector);
}

/** The first `most` of the namespaces that are taken, or of those that are not. */
export function namesIn({ names, taken }: Selection, side: 'taken' | 'spared', most: number): string[] {
  const found: string[] = [];
  const wanted = Number(side === 'taken');
  for (let at = taken.indexOf(wanted); at >= 0 && found.length < most; at = taken.indexOf(wanted, at + 1)) {
    found.push(names[at] ?? '');
  }
  return found;
}
