import type { Target } from '@/lib/model/target';
import { MINUTE } from '@/lib/text';
import type { Source } from '@/lib/views/source';
import type { Meta } from '@/lib/wire/common';
import { reviewPolicy, startLive, until } from '@/server/live';
import type { Settings } from '@/server/settings';
import { UserError } from '@/server/user-error';
import { plain } from './output';

/** Twice the longest timeout that a webhook can have. What has no answer by then is `unknown`. */
const LIMIT_MS = MINUTE;

/** Probes the wanted targets once, and reads a view of the result. */
export async function look<View extends { meta: Meta }>(
  settings: Settings,
  wants: (target: Target) => boolean,
  read: (source: Source) => View,
): Promise<View> {
  const reviews = reviewPolicy(settings, 'until-answered', false);
  const live = await startLive({ settings, wants, pace: 'rest', once: true, reviews });
  // After a first sync, a stale spell may well pass.
  const isAway = (): boolean =>
    !live.collector.hasSynced && live.journal.fold.observer.entries.at(-1)?.value?.state === 'stale';
  await until(() => (live.collector.isSettled && live.sampler?.isSettled !== false) || isAway(), LIMIT_MS);
  const view = read(live.source);
  live.stop();

  const { freshness, denied } = view.meta;
  if (freshness.state !== 'live')
    throw new UserError(freshness.message ?? 'The API server did not list its webhooks in time.');
  for (const { verb, resource, namespace } of denied) {
    console.error(`No right to ${verb} ${resource}${namespace ? ` in ${plain(namespace)}` : ''}.`);
  }
  return view;
}
