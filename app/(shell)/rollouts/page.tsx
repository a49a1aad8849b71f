export { RolloutsPage as default } from '@/components/rollout/rollouts-page';
