'use client';
import { LogOut } from 'lucide-react';
import { createContext, type ReactNode, use } from 'react';
import { Button } from '../ui/button';

const UserContext = createContext('');

/** `user` is empty where there is nothing to sign out of: on loopback, or behind a proxy that passes the token. */
export function Account({ user, children }: { user: string; children: ReactNode }): ReactNode {
  return <UserContext value={user}>{children}</UserContext>;
}

export function SignOut(): ReactNode {
  const user = use(UserContext);
  if (!user) return null;
  return (
    <form method="post" action="/sign-out" className="flex">
      <Button type="submit" variant="quiet" icon={LogOut} aria-label="Sign out" title={`Sign out ${user}`} />
    </form>
  );
}
