export { ManualPage as default } from '@/components/manual/manual-page';
