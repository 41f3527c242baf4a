export { makeInert } from './make-inert.ts';
export { repairLinks } from './repair-links.ts';
export { splitInert } from './split-inert.ts';
export { withoutUnfinishedEnd } from './unfinished.ts';
