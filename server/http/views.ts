import type { z } from 'zod';
import { render } from '@/lib/views';
import { NotFound } from '@/lib/views/moment';
import { type Source, TooMuch } from '@/lib/views/source';
import { VIEWS, type ViewName, type ViewQuery } from '@/lib/wire/views';
import { log } from '@/server/log';

export type Answer<Reply = unknown> = { reply: Reply } | { status: number; error: string };

function isViewName(name: string): name is ViewName {
  return Object.hasOwn(VIEWS, name);
}

/** A view by the name and query that a client sent. */
export function answerView(source: Source, name: string, parameters: URLSearchParams): Answer {
  if (!isViewName(name)) return { status: 404, error: `There is no view ${name}.` };
  return answer<unknown, unknown>(source, name, VIEWS[name].query, parameters, (query) =>
    render(source, name, query as ViewQuery<typeof name>),
  );
}

/** Checks a query, reads from a source, and gives each kind of failure its status. */
export function answer<Query, Reply>(
  source: Source,
  name: string,
  schema: z.ZodType<Query>,
  parameters: URLSearchParams,
  read: (query: Query) => Reply,
): Answer<Reply> {
  const query = schema.safeParse(Object.fromEntries(parameters));
  if (!query.success) {
    const [issue] = query.error.issues;
    return { status: 400, error: `The parameter ${issue?.path.join('.')} is wrong: ${issue?.message}.` };
  }
  try {
    return { reply: source.bounded ? source.bounded(() => read(query.data)) : read(query.data) };
  } catch (error) {
    if (error instanceof NotFound) return { status: 404, error: error.message };
    if (error instanceof TooMuch) return { status: 422, error: error.message };
    log.error({ err: error, view: name }, `The view ${name} failed.`);
    return { status: 500, error: 'Hookline failed to work out this view. Its log has the cause.' };
  }
}

export function problem(status: number, error: string): Response {
  return Response.json({ error }, { status, headers: { 'cache-control': 'no-store' } });
}
