import { z } from 'zod';

export const SLACK = 'slack';
export const SlackId = z.string().min(1).max(100);
export const Timestamp = z.string().regex(/^\d{1,12}\.\d{1,9}$/);
export const WORKSPACE_ID = /^T[A-Z0-9]{1,30}$/;

export const timeMsOf = (ts: string): number => Math.floor(Number(ts) * 1000);
