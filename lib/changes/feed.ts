import { compareText, maxBy } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import type { Fold } from '../fold/fold';
import type { Series } from '../fold/series';
import { laneName } from '../health/lanes';
import { SINGLE } from '../model/facts';
import { probeKey } from '../model/probe';
import { backendName, type Provenance, type Target } from '../model/target';
import { iso, SECOND } from '../text';
import type { Change } from '../wire/triage';
import {
  bundleDifferences,
  certificateDifferences,
  configurationDifferences,
  serviceDifferences,
  workloadDifferences,
} from './differences';
import { managerOf } from './manager';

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
    entries.push(...lifeOf(series, 'configuration', known.configuration, watched, targetEdit, elsewhere));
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
  entries.push(...certificateChanges(history));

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
    if (!after)
      return before
        ? [{ ...bare, at, text: `${name} ${kind === 'configuration' ? 'stopped declaring it' : 'went away'}` }]
        : [];
    const { manager, writtenAt } = after.provenance ?? {};
    if (!before && inSight(at))
      return [{ ...bare, at, text: `${name} ${kind === 'configuration' ? 'declared it' : 'appeared'}`, manager }];
    return writtenAt
      ? [{ ...bare, at: Math.min(at, writtenAt), text: `${name} was written`, manager, timing: 'reported' }]
      : [];
  });
}

function targetEdit(edit: Edit<Target>): Entry[] {
  const { at, before, after } = edit;
  const name = after.admission ? `${after.name} in ${after.configuration}` : after.name;
  const differences = configurationDifferences(before, after);
  const entries: Entry[] = [
    { at, kind: 'configuration', text: `${name} changed`, differences, manager: managerOf(edit) },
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

/** An endpoint that serves another chain than it did, or a new one whose chain no endpoint has served. */
function certificateChanges({ facts: { tables } }: BackendHistory): Entry[] {
  const served = [...tables.endpoint.keys()]
    .sort()
    .flatMap((key) =>
      (tables.probe.get(probeKey('tls', key))?.entries ?? []).flatMap(({ at, value }) =>
        value?.chain ? [{ at, key, id: value.chain }] : [],
      ),
    )
    .sort((a, b) => a.at - b.at);
  const lastOf = new Map<string, { at: number; id: string }>();
  const seen = new Set<string>();
  const opening = (served[0]?.at ?? 0) + SECOND;
  return served.flatMap(({ at, key, id }): Entry[] => {
    const before =
      lastOf.get(key) ?? (seen.has(id) || at <= opening ? undefined : maxBy(lastOf.values(), (each) => each.at));
    lastOf.set(key, { at, id });
    seen.add(id);
    if (!before || before.id === id) return [];
    const [old = [], current = []] = [before.id, id].map((chain) => tables.chain.get(chain)?.lastKnown(Infinity));
    const name = laneName(tables.pod.get(key)?.lastKnown(at), tables.endpoint.get(key)?.lastKnown(at));
    return [
      {
        at,
        kind: 'certificate',
        text: `${name} serves another certificate`,
        differences: certificateDifferences(old, current),
      },
    ];
  });
}
