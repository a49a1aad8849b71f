import { cookies } from 'next/headers';
import type { ReactNode } from 'react';
import { readPreferences } from '@/components/shell/preferences';
import { Providers } from '@/components/shell/providers';
import './globals.css';

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const jar = await cookies();
  const preferences = readPreferences((name) => jar.get(name)?.value);
  return (
    <html lang="en" data-theme={preferences.theme}>
      <body>
        <Providers preferences={preferences}>{children}</Providers>
      </body>
    </html>
  );
}
