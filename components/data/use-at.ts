import { parseAsString, useQueryState } from 'nuqs';

/** The moment in the URL, or null when live. Every view and every link takes it. */
export function useAt(): ReturnType<typeof useQueryState<string>> {
  return useQueryState('at', parseAsString.withOptions({ history: 'push' }));
}
