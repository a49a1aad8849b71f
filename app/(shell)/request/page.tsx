export { RequestPage as default } from '@/components/reach/request-page';
