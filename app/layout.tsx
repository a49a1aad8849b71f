import { cookies, headers } from 'next/headers';
import type { ReactNode } from 'react';
import { Account } from '@/components/shell/account';
import { readPreferences } from '@/components/shell/preferences';
import { Providers } from '@/components/shell/providers';
import { api, USER_HEADER } from '@/server/http/bridge';
import './globals.css';

export default async function RootLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const jar = await cookies();
  const preferences = readPreferences((name) => jar.get(name)?.value);
  const user = decodeURIComponent((await headers()).get(USER_HEADER) ?? '');
  return (
    <html lang="en" data-theme={preferences.theme}>
      <body>
        <Providers preferences={preferences} recording={api().replaying()}>
          <Account user={user}>{children}</Account>
        </Providers>
      </body>
    </html>
  );
}
