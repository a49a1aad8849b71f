import type { Target } from '@/lib/model/target';
import { MINUTE } from '@/lib/text';
import type { Source } from '@/lib/views/source';
import type { Meta } from '@/lib/wire/common';
import { reviewPolicy, startLive, until } from '@/server/live';
import { plain } from '@/server/printable';
import type { Settings } from '@/server/settings';
import { UserError } from '@/server/user-error';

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
  await until(
    () => (live.collector.isSettled && live.sampler?.isSettled !== false) || live.collector.isCutOff,
    LIMIT_MS,
  );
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
