export { DiscoveryPage as default } from '@/components/discovery/discovery-page';
