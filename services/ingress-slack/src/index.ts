export { startSlackIngress } from './ingress.ts';
