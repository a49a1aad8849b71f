export { RolloutPage as default } from '@/components/rollout/rollout-page';
