import { api } from '@/server/http/bridge';

export const dynamic = 'force-dynamic';

export function GET(): Response {
  return api().openApi();
}
