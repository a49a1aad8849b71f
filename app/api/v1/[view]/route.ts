import { api } from '@/server/http/bridge';

export const dynamic = 'force-dynamic';

export async function GET(request: Request, { params }: { params: Promise<{ view: string }> }): Promise<Response> {
  return api().view((await params).view, request);
}
