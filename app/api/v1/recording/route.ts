import { api } from '@/server/http/bridge';

export const dynamic = 'force-dynamic';

export function GET(request: Request): Promise<Response> {
  return api().download(request);
}
