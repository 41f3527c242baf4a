import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** Every distinct copy of a program on PATH and in `otherDirs`, in that order, with links resolved. */
export function installedCopies(program: string, otherDirs: string[]): string[] {
  const dirs = [...(process.env.PATH ?? '').split(delimiter), ...otherDirs].filter((dir) => isAbsolute(dir));
  const files = dirs.map((dir) => join(dir, program)).filter((file) => existsSync(file));
  return [...new Set(files.map((file) => realpathSync(file)))];
}

/** `parent/NAME/bin` for each name that starts with `prefix`. */
export function binDirsUnder(parent: string, prefix = ''): string[] {
  const names = existsSync(parent) ? readdirSync(parent) : [];
  return names.filter((name) => name.startsWith(prefix)).map((name) => join(parent, name, 'bin'));
}
