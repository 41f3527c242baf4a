import type { Command } from 'commander';
import { DEFAULT_DATA_DIR } from '../system/service-names.ts';

export const CONFIG = ['--config <file>', 'the config file (default: onedoor.yaml)'] as const;
export const OWNER = ['--owner <email>', 'whose it is'] as const;

/** A command that works on a data folder. */
export function add(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--data <dir>', `the data folder (default: ${DEFAULT_DATA_DIR})`);
}

/** Gathers an option that may be repeated. */
export const repeated = (one: string, all: string[] = []): string[] => [...all, one];
