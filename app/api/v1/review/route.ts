import { api } from '@/server/http/bridge';

export const dynamic = 'force-dynamic';

export function POST(request: Request): Promise<Response> {
  return api().review(request);
}
