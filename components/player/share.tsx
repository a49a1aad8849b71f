'use client';
import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { iso, MINUTE } from '@/lib/text';
import type { ViewInput, ViewReply } from '@/lib/wire/views';
import { withQuery } from '../data/query-string';
import { leaveIfSignedOut } from '../data/signed-out';
import { problemOf } from '../data/use-view';
import type { Range } from '../timeline/range';
import { Button } from '../ui/button';
import { CopyButton } from '../ui/copy';

type Incident = ViewInput<'summary'>;

export function bounds({ from, to }: Range): Incident {
  return { from: iso(from), to: iso(to) };
}

async function get(name: string, incident: Incident): Promise<Response> {
  const response = await fetch(withQuery(`/api/v1/${name}`, incident));
  leaveIfSignedOut(response);
  if (!response.ok) throw new Error(await problemOf(response));
  return response;
}

async function summarize(incident: Incident): Promise<string> {
  const reply: ViewReply<'summary'> = await (await get('summary', incident)).json();
  return reply.markdown;
}

/** A plain link would save a refusal as if it were the recording. */
async function save(incident: Incident): Promise<void> {
  const response = await get('recording', incident);
  const link = document.createElement('a');
  link.download = /filename="(.*)"/.exec(response.headers.get('content-disposition') ?? '')?.[1] ?? '';
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  // No event says when the browser has read it.
  setTimeout(() => URL.revokeObjectURL(link.href), MINUTE);
}

/** The two ways to hand a rollout or a range to someone else. */
export function Share({ incident }: { incident: Incident }): ReactNode {
  const saving = useMutation({ mutationFn: save });
  const summary = useMutation({ mutationFn: summarize });
  const { error } = saving.submittedAt > summary.submittedAt ? saving : summary;
  return (
    <div className="flex flex-wrap items-center justify-end gap-2">
      {error && (
        <span role="alert" className="wrap-anywhere text-bad">
          {error.message}
        </span>
      )}
      <CopyButton text={() => summary.mutateAsync(incident)}>Copy incident summary</CopyButton>
      <Button
        icon={Download}
        title="Saves a file that `hookline replay` opens with no cluster"
        aria-busy={saving.isPending}
        onClick={() => saving.isPending || saving.mutate(incident)}
      >
        Export recording
      </Button>
    </div>
  );
}
