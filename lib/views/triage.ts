import { unenforcedOf } from '../bypass/unenforced';
import { wayOut } from '../bypass/way-out';
import { changesOf } from '../changes/feed';
import { isFailing } from '../model/finding';
import type { TriageView } from '../wire/triage';
import type { ViewQuery } from '../wire/views';
import { LOOK_BACK_MS, type Moment } from './moment';
import type { Source } from './source';

const MOST = 100;

export function triageView({ meta, at, scene }: Moment, query: ViewQuery<'triage'>, source: Source): TriageView {
  const from = Math.max(0, at - (query.lastMs ?? LOOK_BACK_MS));
  const fold = source.fold(from, at, query.backend);
  const history = fold.backends.get(query.backend);
  const backend = scene.backend(query.backend);
  const range = { from, to: at, target: query.target, limit: MOST };
  const failing = backend?.targets.filter(
    ({ target, health }) => isFailing(health.status) && (query.target ?? target.id) === target.id,
  );
  return {
    meta,
    waysOut: backend && failing ? failing.flatMap((report) => wayOut(backend, report) ?? []) : [],
    unenforced: history ? unenforcedOf(history, scene.cluster, range) : [],
    changes: history ? changesOf(fold, history, range) : [],
  };
}
