export * from './database.ts';
export * from './lease.ts';
export * from './migrations.ts';
