import { managerOf } from '../changes/manager';
import { newChains } from '../changes/served';
import { compareText } from '../collections';
import type { BackendHistory } from '../fold/backend-history';
import type { Fold } from '../fold/fold';
import { iso, list, SECOND, utc } from '../text';
import type { Marker } from '../wire/timeline';

type Mark = Omit<Marker, 'at'> & { at: number };

/** What changed around a backend between two times, oldest first. */
export function markersOf(fold: Fold, history: BackendHistory, from: number, to: number): Marker[] {
  const marks = [workloadMarks, bundleMarks, certificateMarks, eventMarks, crdMarks, nodeMarks].flatMap((find) =>
    find(history, from, to, fold),
  );
  const distinct = new Map(marks.map((mark) => [`${mark.at} ${mark.text}`, mark]));
  return [...distinct.values()]
    .filter(({ at }) => at >= from && at <= to)
    .sort((a, b) => a.at - b.at || compareText(a.text, b.text))
    .map((mark) => ({ ...mark, at: iso(mark.at) }));
}

function workloadMarks(history: BackendHistory, from: number, to: number): Mark[] {
  return [...history.facts.tables.workload.values()].flatMap((series) =>
    series.changes(from, to).flatMap(({ at, before, after }): Mark[] => {
      if (before.desired !== after.desired) {
        return [{ at, kind: 'revision', text: `${after.name} scaled from ${before.desired} to ${after.desired}` }];
      }
      if (before.template === after.template) return [];
      const old = new Set(before.containers.map(({ image }) => image));
      const images = after.containers.map(({ image }) => image).filter((image) => !old.has(image));
      if (images.length > 0) return [{ at, kind: 'image', text: `Image changed to ${list(images)}` }];
      const what = before.restartedAt === after.restartedAt ? 'got a new pod template' : 'restarted';
      return [{ at, kind: 'revision', text: `${after.name} ${what}` }];
    }),
  );
}

function bundleMarks(history: BackendHistory, from: number, to: number): Mark[] {
  return [...history.facts.tables.target.values()].flatMap((series) =>
    series.changes(from, to).flatMap(({ at, before, after }): Mark[] => {
      if (before.bundle.id === after.bundle.id) return [];
      const what =
        after.bundle.state === 'empty' ? 'emptied' : before.bundle.state === 'empty' ? 'injected' : 'changed';
      const manager = managerOf({ at, before, after }, 'caBundle');
      const by = manager ? ` by ${manager}` : '';
      return [{ at, kind: 'bundle', text: `CA bundle of ${after.configuration} ${what}${by}` }];
    }),
  );
}

function certificateMarks(history: BackendHistory, _from: number, to: number): Mark[] {
  return newChains(history, to).flatMap(({ at, name, chain: [leaf] }): Mark[] =>
    leaf ? [{ at, kind: 'certificate', text: `New certificate on ${name}, valid until ${utc(leaf.notAfter)}` }] : [],
  );
}

function eventMarks(history: BackendHistory, _from: number, to: number): Mark[] {
  const { event, pod } = history.facts.tables;
  return [...event].flatMap(([key, series]) =>
    series.entries.flatMap(({ at, value }): Mark[] => {
      // A pod that is stopping is meant to fail its probes.
      if (!value || at > to || pod.get(key.split(' ')[0] ?? '')?.at(at)?.terminating) return [];
      const reported = at - value.reportedAt > 2 * SECOND;
      const text = `${value.object}: ${value.message}`;
      return [{ at: reported ? value.reportedAt : at, kind: 'event', text, reported: reported || undefined }];
    }),
  );
}

/** Those that its targets concern, and any that came while a pod was starting, since it may have waited for them. */
function crdMarks(history: BackendHistory, from: number, to: number, fold: Fold): Mark[] {
  const { target, pod } = history.facts.tables;
  const groups = new Set(
    [...target.values()].flatMap((series) => {
      const { conversion, admission } = series.lastKnown(to) ?? {};
      return conversion ? [conversion.group] : (admission?.rules.flatMap(({ apiGroups }) => apiGroups) ?? []);
    }),
  );
  const matters = (name: string, at: number): boolean =>
    groups.has(name.slice(name.indexOf('.') + 1)) ||
    [...pod.at(at).values()].some(({ reached, terminating }) => reached.ready === undefined && !terminating);
  const names = new Map<number, string[]>();
  for (const [name, { entries }] of fold.cluster.tables.crd.sorted()) {
    for (const { at, value } of entries) {
      if (!value?.established || at < from || at > to || fold.observer.at(at - 1)?.state !== 'live') continue;
      if (!matters(name, at)) continue;
      // A chart installs its CRDs in a burst, which one marker stands for.
      const burst = [...names.keys()].find((other) => Math.abs(other - at) < SECOND) ?? at;
      names.set(burst, [...(names.get(burst) ?? []), name]);
    }
  }
  return [...names].map(([at, crds]) => ({ at, kind: 'crd', text: `CRD ${list(crds)} Established` }));
}

function nodeMarks(history: BackendHistory, from: number, to: number, fold: Fold): Mark[] {
  const nodes = new Set([...history.facts.tables.pod.values()].map((series) => series.lastKnown(to)?.node));
  // Behind bare addresses we cannot tell which node matters.
  const matters = (name: string): boolean => nodes.has(name) || nodes.size === 0;
  return [...fold.cluster.tables.node].flatMap(([name, series]) =>
    (matters(name) ? series.changes(from, to) : []).flatMap(({ at, before, after }): Mark[] => {
      const changes = [
        before.bootId !== after.bootId && 'rebooted',
        before.ready !== after.ready && (after.ready ? 'became Ready' : 'stopped being Ready'),
        before.cordoned !== after.cordoned && (after.cordoned ? 'was cordoned' : 'was uncordoned'),
      ].filter((change) => change !== false);
      return changes.length > 0 ? [{ at, kind: 'node', text: `Node ${name} ${list(changes)}` }] : [];
    }),
  );
}
