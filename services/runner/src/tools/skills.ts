import { readdir, readFile, realpath } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { messageOf, OnedoorError } from '@onedoor/contracts';
import { parse } from 'yaml';

const SKILL_FILE = 'SKILL.md';
const FRONT_MATTER = /^\s*---[ \t]*\r?\n([\s\S]*?)\r?\n---/;

export interface Skill {
  name: string;
  description: string;
  file: string;
}

const readText = async (path: string): Promise<string> => new TextDecoder().decode(await readFile(path));

/** Each path is a skill's folder, or a folder of them. */
export async function listSkills(baseDir: string, paths: string[]): Promise<Skill[]> {
  const skills: Skill[] = [];
  for (const path of paths) {
    const root = resolve(baseDir, path);
    const own = await skillFilesIn(root);
    const files = own.length > 0 ? own : (await Promise.all((await entriesOf(root)).map(skillFilesIn))).flat();
    if (files.length === 0) {
      throw new OnedoorError(
        'agent.no_skill',
        `${path} holds no skill. Name a folder with a ${SKILL_FILE}, or a folder of those.`,
      );
    }
    skills.push(...(await Promise.all(files.map(describeSkill))));
  }
  return skills;
}

async function entriesOf(folder: string): Promise<string[]> {
  return (await readdir(folder).catch(() => [])).sort().map((name) => join(folder, name));
}

async function skillFilesIn(folder: string): Promise<string[]> {
  return (await entriesOf(folder)).filter((path) => basename(path).toLowerCase() === SKILL_FILE.toLowerCase());
}

async function describeSkill(file: string): Promise<Skill> {
  const folder = dirname(file);
  const text = await readText(file);
  const header = FRONT_MATTER.exec(text);
  try {
    const { name = basename(folder), description } = parse(header?.[1] ?? '') ?? {};
    const firstLine = text.slice(header?.[0].length).trim().split('\n', 1)[0] ?? '';
    return { name: String(name).trim(), description: String(description ?? firstLine).trim(), file };
  } catch (error) {
    const message = `The header of ${basename(folder)}/${SKILL_FILE} is not YAML. Quote values that hold ": ". ${messageOf(error)}`;
    throw new OnedoorError('agent.bad_skill', message);
  }
}

export async function readSkill(skills: Skill[], name: string, file = SKILL_FILE): Promise<string> {
  const skill = skills.find((candidate) => candidate.name === name);
  if (!skill) throw new Error(`There is no such skill. There are: ${skills.map((known) => known.name).join(', ')}.`);
  if (file === SKILL_FILE) return readText(skill.file);
  const folder = await realpath(dirname(skill.file));
  const path = await realpath(resolve(folder, file)).catch(() => undefined);
  // Neither what is outside the folder, nor a hidden file such as .env.
  if (
    !path ||
    relative(folder, path)
      .split(sep)
      .some((part) => part.startsWith('.'))
  ) {
    throw new Error(`The skill has no file ${file}.`);
  }
  return readText(path);
}
