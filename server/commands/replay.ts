import { runDashboard } from '@/server/http/dashboard';
import { openRecording } from '@/server/recording/subject';
import type { Settings } from '@/server/settings';
import { EXIT } from './output';

export async function replay(path: string, settings: Settings, demo = false): Promise<number> {
  // First, so that a bad file is refused before the pages are loaded.
  const subject = await openRecording(path, demo);
  await runDashboard(settings, async () => subject);
  return EXIT.ok;
}
