import { z } from 'zod';

export const SLACK = 'slack';
export const SlackId = z.string().min(1).max(100);
export const Timestamp = z.string().regex(/^\d{1,12}\.\d{1,9}$/);
