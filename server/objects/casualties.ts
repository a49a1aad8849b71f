import type { CoreV1Event } from '@kubernetes/client-node';
import type { Casualty } from '@/lib/model/facts';
import { timeOf } from './raw';

const BLAME = /failed calling (?:admission )?webhook "([^"\s]{1,253})"|admission webhook "([^"\s]{1,253})" denied/;

/** Undefined unless a webhook is to blame. Of the message, which may quote the pod, only that name is kept. */
export function casualtyOf(event: CoreV1Event): Casualty | undefined {
  const [, failed, denied] = BLAME.exec(event.message ?? '') ?? [];
  const webhook = failed ?? denied;
  if (!webhook) return undefined;
  const { kind = '', name = '', namespace = '' } = event.involvedObject;
  const reportedAt = timeOf(
    event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp,
  );
  return { namespace, kind, name, webhook, denied: denied !== undefined, reportedAt };
}
