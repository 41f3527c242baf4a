export { connectEmail, EMAIL } from './connector.ts';
