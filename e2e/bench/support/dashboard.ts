import type { Page } from '@playwright/test';
import { eventually, type Sandbox, type Served, serveHookline } from '@/e2e/lab';
import type { TargetsView } from '@/lib/wire/health';

export async function dashboard(sandbox: Sandbox, args: string[] = []): Promise<Served> {
  const hookline = await serveHookline(args);
  sandbox.defer(() => hookline.stop());
  return hookline;
}

export async function statuses(hookline: Served): Promise<string[]> {
  const { targets } = await hookline.json<TargetsView>('/api/v1/targets');
  return targets.map(({ status, stale }) => (stale ? 'stale' : status));
}

export function allAre(hookline: Served, status: string, count: number): Promise<unknown> {
  return eventually(async () => (await statuses(hookline)).filter((each) => each === status).length === count);
}

/** The time of the first frame in which the page's headline has, or no longer has, some words. */
export function headlineShown(page: Page, words: string, present = true): Promise<number> {
  return page.evaluate(
    ([words, present]) =>
      new Promise<number>((resolve) => {
        const look = (): void => {
          if (document.querySelector('h1')?.textContent?.includes(words) !== present) return;
          observer.disconnect();
          requestAnimationFrame(() => resolve(Date.now()));
        };
        const observer = new MutationObserver(look);
        observer.observe(document.body, { subtree: true, childList: true, characterData: true });
        look();
      }),
    [words, present] as const,
  );
}
