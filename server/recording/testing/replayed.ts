import { record } from '@/lib/recording/export';
import { linesOf } from '@/lib/recording/format';
import { incidentOf } from '@/lib/recording/incident';
import { sourceOf } from '@/lib/recording/recording';
import { momentOf } from '@/lib/views/moment';
import type { Source } from '@/lib/views/source';
import { decode } from '../file';

/** The text of the file that the export route gives for a query. */
export function exported(source: Source, query = {}): string {
  return [...linesOf(record(source, incidentOf(momentOf(source, query), query, source)))].join('');
}

/** What `hookline replay` makes of that file. */
export function replayed(source: Source, query = {}): Source {
  return sourceOf(decode(Buffer.from(exported(source, query))));
}
