export { HistoryPage as default } from '@/components/history/history-page';
