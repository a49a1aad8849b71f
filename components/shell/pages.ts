import {
  BookOpen,
  Compass,
  History,
  LayoutList,
  type LucideIcon,
  MonitorPlay,
  Rocket,
  Route,
  ShieldCheck,
  Stethoscope,
} from 'lucide-react';

export interface Page {
  path: string;
  label: string;
  icon: LucideIcon;
  /** The path of the page that shows one of its items. */
  detail?: string;
}

/** The navigation bar and the command palette both list these. */
export const PAGES: Page[] = [
  { path: '/', label: 'Overview', icon: LayoutList, detail: '/backend' },
  { path: '/explain', label: 'Explain', icon: Stethoscope },
  { path: '/rollouts', label: 'Rollouts', icon: Rocket, detail: '/rollout' },
  { path: '/history', label: 'History', icon: History },
  { path: '/certificates', label: 'Certificates', icon: ShieldCheck },
  { path: '/discovery', label: 'API discovery', icon: Compass },
  { path: '/request', label: 'Request', icon: Route },
  { path: '/findings', label: 'Findings', icon: BookOpen },
  { path: '/watch', label: 'Watch', icon: MonitorPlay },
];
