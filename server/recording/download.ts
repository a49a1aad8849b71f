import { record } from '@/lib/recording/export';
import { BadRecording } from '@/lib/recording/format';
import { incidentOf } from '@/lib/recording/incident';
import type { Recording } from '@/lib/recording/recording';
import { momentOf } from '@/lib/views/moment';
import type { Source } from '@/lib/views/source';
import { IncidentQuery } from '@/lib/wire/views';
import { answer, problem } from '@/server/http/views';
import { encode } from './file';

function fileNameOf({ title, from }: Recording): string {
  const words = title.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `hookline-${words.join('-').slice(0, 80)}-${from.replace(/[-:]|\.\d+/g, '')}.jsonl.gz`;
}

/** `GET /api/v1/recording`. */
export async function download(source: Source, parameters: URLSearchParams): Promise<Response> {
  const answered = answer(source, 'recording', IncidentQuery, parameters, (query) =>
    record(source, incidentOf(momentOf(source, query), query, source)),
  );
  if ('error' in answered) return problem(answered.status, answered.error);
  try {
    return new Response(await encode(answered.reply), {
      headers: {
        'content-type': 'application/gzip',
        'content-disposition': `attachment; filename="${fileNameOf(answered.reply)}"`,
        'cache-control': 'no-store',
      },
    });
  } catch (error) {
    if (!(error instanceof BadRecording)) throw error;
    return problem(422, `This range ${error.message}. Ask for a shorter one, or for one backend.`);
  }
}
