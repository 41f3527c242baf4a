export { startGchatIngress } from './ingress.ts';
