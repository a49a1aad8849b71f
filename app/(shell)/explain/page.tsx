export { ExplainPage as default } from '@/components/triage/explain-page';
