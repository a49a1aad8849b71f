'use client';
import NextLink from 'next/link';
import type { ComponentProps, ReactNode } from 'react';
import { type Query, withQuery } from '../data/query-string';
import { useAt } from '../data/use-at';

/** Builds addresses that keep the moment shown, unless the query sets `at` itself. */
export function useHref(): (path: string, query?: Query) => string {
  const [at] = useAt();
  return (path, query) => withQuery(path, { at, ...query });
}

type Props = { to: string; query?: Query } & Omit<ComponentProps<typeof NextLink>, 'href'>;

export function Link({ to, query, className = 'link', ...rest }: Props): ReactNode {
  const href = useHref();
  return <NextLink href={href(to, query)} prefetch={false} className={className} {...rest} />;
}
