import { expect } from 'vitest';
import { eventually, type Served, type Target } from '@/e2e/lab';
import type { BackendView } from '@/lib/wire/health';
import type { ExplainView, TriageView, WayOut } from '@/lib/wire/triage';

/** A running dashboard, as the triage tests ask things of it. */
export class Dashboard {
  constructor(readonly served: Served) {}

  view<Reply>(name: string, query: Record<string, string>): Promise<Reply> {
    return this.served.json(`/api/v1/${name}?${new URLSearchParams(query)}`);
  }

  backend({ id }: Target): Promise<BackendView> {
    return this.view('backend', { target: id });
  }

  /** Waits for a status, and for a finding if a code is given. */
  shows(target: Target, status: string, code?: string, severity = 'critical'): Promise<BackendView> {
    const attempt = async (): Promise<BackendView> => {
      const view = await this.backend(target);
      expect(view.targets.find(({ id }) => id === target.id)?.status, view.headline.text).toBe(status);
      if (code) expect(view.findings).toContainEqual(expect.objectContaining({ code, severity }));
      return view;
    };
    return eventually(attempt, { everyMs: 500, timeoutMs: 120_000 });
  }

  explain(text = ''): Promise<ExplainView> {
    return this.view('explain', { text });
  }

  async triage(target: Target): Promise<TriageView> {
    return this.view('triage', { backend: (await this.backend(target)).backend.id, target: target.id });
  }

  wayOut(target: Target): Promise<WayOut> {
    return eventually(async () => (await this.triage(target)).waysOut[0] ?? false, { everyMs: 500 });
  }
}
