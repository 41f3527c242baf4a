export { z } from 'zod';
export * from './tool.ts';
export * from './turn.ts';
