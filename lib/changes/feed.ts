import { compareText } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import type { Fold } from '../fold/fold';
import type { Series } from '../fold/series';
import { SINGLE } from '../model/facts';
import { backendName, type Provenance, type Target } from '../model/target';
import { iso } from '../text';
import type { Change } from '../wire/triage';
import {
  bundleDifferences,
  certificateDifferences,
  configurationDifferences,
  serviceDifferences,
  workloadDifferences,
} from './differences';
import { managerOf } from './manager';
import { newChains } from './served';

export interface Range {
  from: number;
  to: number;
  target?: string;
  limit: number;
}

type Entry = Omit<Change, 'at' | 'timing'> & { at: number; timing?: Change['timing'] };
interface Edit<Value> {
  at: number;
  before: Value;
  after: Value;
}

/** What changed in a backend's configurations, bundles, certificates, Service and workloads, newest first. */
export function changesOf(fold: Fold, history: BackendHistory, { from, to, target, limit }: Range): Change[] {
  const { tables } = history.facts;
  const watched = (at: number): boolean => fold.observer.at(at - 1)?.state === 'live';
  const synced = (at: number): boolean => watched(at) && tables.sight.get(SINGLE)?.at(at - 1) !== undefined;
  const entries: Entry[] = [];
  for (const [id, series] of tables.target.sorted()) {
    const known = series.lastKnown(to);
    if (!known || (target ?? id) !== id) continue;
    // A target that is pointed elsewhere ends in one backend and begins in another.
    const elsewhere = (at: number): Target | undefined =>
      [...fold.backends.values()].map(({ facts }) => facts.tables.target.get(id)?.at(at)).find(Boolean);
    entries.push(...lifeOf(series, 'configuration', titleOf(known), watched, targetEdit, elsewhere));
  }
  for (const series of tables.service.values()) {
    const name = `Service ${history.address ? backendName(history.address) : ''}`;
    entries.push(
      ...lifeOf(series, 'service', name, synced, (edit) => [
        {
          at: edit.at,
          kind: 'service',
          text: `${name} changed`,
          differences: serviceDifferences(edit.before, edit.after),
          manager: managerOf(edit),
        },
      ]),
    );
  }
  for (const [name, series] of tables.workload.sorted()) {
    entries.push(
      ...lifeOf(series, 'workload', name, synced, (edit) => {
        const differences = workloadDifferences(edit.before, edit.after);
        const scaled = differences.every(({ field }) => field === 'replicas');
        const manager = managerOf(edit, scaled ? 'replicas' : undefined);
        return [
          { at: edit.at, kind: 'workload', text: `${name} ${scaled ? 'was scaled' : 'changed'}`, differences, manager },
        ];
      }),
    );
  }
  entries.push(...certificateChanges(history, to));

  // One write to a configuration shows in each of its webhooks.
  const distinct = new Map(
    entries.filter(({ at }) => at >= from && at <= to).map((entry) => [JSON.stringify(entry), entry]),
  );
  return [...distinct.values()]
    .sort((a, b) => b.at - a.at || compareText(a.text, b.text))
    .slice(0, limit)
    .map((entry) => ({ ...entry, at: iso(entry.at), timing: entry.timing ?? (watched(entry.at) ? 'seen' : 'found') }));
}

function lifeOf<Value extends { provenance?: Provenance }>(
  { entries }: Series<Value>,
  kind: Change['kind'],
  name: string,
  inSight: (at: number) => boolean,
  describe: (edit: Edit<Value>) => Entry[],
  elsewhere: (at: number) => Value | undefined = () => undefined,
): Entry[] {
  return entries.flatMap(({ at, value }, index): Entry[] => {
    const before = entries[index - 1]?.value ?? elsewhere(at - 1);
    const after = value ?? elsewhere(at);
    const bare = { kind, differences: [] };
    if (before && after && (index > 0 || before !== after)) {
      return describe({ at, before, after }).filter((entry) => entry.differences.length > 0 || entry.kind === 'bundle');
    }
    if (!after) return before ? [{ ...bare, at, text: `${name} was removed` }] : [];
    const { manager, writtenAt } = after.provenance ?? {};
    if (!before && inSight(at)) return [{ ...bare, at, text: `${name} was created`, manager }];
    return writtenAt
      ? [{ ...bare, at: Math.min(at, writtenAt), text: `${name} was written`, manager, timing: 'reported' }]
      : [];
  });
}

function titleOf({ admission, name, configuration }: Target): string {
  return admission ? `${name} in ${configuration}` : name;
}

function targetEdit(edit: Edit<Target>): Entry[] {
  const { at, before, after } = edit;
  const differences = configurationDifferences(before, after);
  const entries: Entry[] = [
    { at, kind: 'configuration', text: `${titleOf(after)} changed`, differences, manager: managerOf(edit) },
  ];
  if (before.bundle.id === after.bundle.id) return entries;
  const text = `The CA bundle of ${after.configuration} changed`;
  return [
    ...entries,
    {
      at,
      kind: 'bundle',
      text,
      differences: bundleDifferences(before.bundle, after.bundle),
      manager: managerOf(edit, 'caBundle'),
    },
  ];
}

function certificateChanges(history: BackendHistory, to: number): Entry[] {
  return newChains(history, to).flatMap(({ at, name, chain, before }): Entry[] =>
    before
      ? [
          {
            at,
            kind: 'certificate',
            text: `${name} serves another certificate`,
            differences: certificateDifferences(before, chain),
          },
        ]
      : [],
  );
}
