import { api } from '@/server/http/bridge';

export const dynamic = 'force-dynamic';

export function GET(request: Request): Response {
  return api().stream(request);
}
