export { BackendPage as default } from '@/components/backend/backend-page';
