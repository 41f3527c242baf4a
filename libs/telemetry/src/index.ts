export * from './complainer.ts';
export * from './logger.ts';
export * from './meters.ts';
export { startTracing } from './start-tracing.ts';
export * from './tracing.ts';
