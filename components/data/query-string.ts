export type Query = Record<string, unknown>;

/** `path?query`, less the parameters that have no value. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  search.sort();
  return given.length > 0 ? `${path}?${search}` : path;
}
