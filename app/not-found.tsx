import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Shell } from '@/components/shell/shell';
import { Tab } from '@/components/shell/tab';
import { Link } from '@/components/ui/link';
import { Empty } from '@/components/ui/states';

export default function NotFound(): ReactNode {
  return (
    <Shell>
      <Tab title="Not found" />
      <Empty as="h1" icon={SearchX} title="There is no page at this address">
        <Link to="/">Go to the overview</Link>
      </Empty>
    </Shell>
  );
}
