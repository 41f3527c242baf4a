export * from './database.ts';
export * from './definitions.ts';
export * from './joined-rooms.ts';
export * from './lease.ts';
export * from './lists.ts';
export * from './migrations.ts';
export * from './runs.ts';
export * from './sessions.ts';
