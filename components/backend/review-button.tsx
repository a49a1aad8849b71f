'use client';
import { useMutation } from '@tanstack/react-query';
import { FlaskConical } from 'lucide-react';
import type { ReactNode } from 'react';
import type { TargetReport } from '@/lib/wire/health';
import { useMeta, useStale } from '../data/use-meta';
import { problemOf } from '../data/use-view';
import { Button } from '../ui/button';

async function requestReview(target: string): Promise<void> {
  const response = await fetch('/api/v1/review', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ target }),
  });
  if (!response.ok) throw new Error(await problemOf(response));
}

/** Asks for one dry-run review of each pod. The answers arrive with the view. */
export function ReviewButton({ target }: { target: TargetReport }): ReactNode {
  const review = useMutation({ mutationFn: requestReview });
  const live = useMeta()?.mode === 'live';
  const stale = useStale();
  if (!live || !target.reviewable) return null;
  return (
    <>
      <span role="status" className={review.isError ? 'text-bad' : 'text-muted'}>
        {review.isSuccess && 'Review requested.'}
        {review.isError && `Not sent: ${review.error.message}`}
      </span>
      <Button
        icon={FlaskConical}
        title="Sends one dry-run review to each pod. It changes nothing, but the handler may log it."
        disabled={stale}
        aria-busy={review.isPending}
        onClick={() => review.mutate(target.id)}
      >
        Test the handler
      </Button>
    </>
  );
}
