import { existsSync } from 'node:fs';
import { readdir, readFile, realpath } from 'node:fs/promises';
import { basename, join, resolve, sep } from 'node:path';
import { messageOf, OnedoorError } from '@onedoor/contracts';
import { parse } from 'yaml';

const SKILL_FILE = 'SKILL.md';
const FRONT_MATTER = /^\s*---[ \t]*\r?\n([\s\S]*?)\r?\n---/;

export interface Skill {
  name: string;
  description: string;
  folder: string;
}

const readText = async (path: string): Promise<string> => new TextDecoder().decode(await readFile(path));

/** Each path is a skill's folder, or a folder of them. */
export async function listSkills(baseDir: string, paths: string[]): Promise<Skill[]> {
  const skills: Skill[] = [];
  for (const path of paths) {
    const root = resolve(baseDir, path);
    const candidates = existsSync(join(root, SKILL_FILE))
      ? [root]
      : (await readdir(root)).sort().map((name) => join(root, name));
    const folders = candidates.filter((folder) => existsSync(join(folder, SKILL_FILE)));
    if (folders.length === 0) {
      throw new OnedoorError(
        'agent.no_skill',
        `${path} holds no skill. A skill is a folder with a file named exactly ${SKILL_FILE}.`,
      );
    }
    skills.push(...(await Promise.all(folders.map(describeSkill))));
  }
  return skills;
}

async function describeSkill(folder: string): Promise<Skill> {
  const file = join(folder, SKILL_FILE);
  const text = await readText(file);
  const header = FRONT_MATTER.exec(text);
  try {
    const { name = basename(folder), description } = parse(header?.[1] ?? '') ?? {};
    const firstLine = text.slice(header?.[0].length).trim().split('\n', 1)[0] ?? '';
    return { name: String(name).trim(), description: String(description ?? firstLine).trim(), folder };
  } catch (error) {
    const message = `The header of ${basename(folder)}/${SKILL_FILE} is not YAML. Quote values that hold ": ". ${messageOf(error)}`;
    throw new OnedoorError('agent.bad_skill', message);
  }
}

export async function readSkill(skills: Skill[], name: string, file: string = SKILL_FILE): Promise<string> {
  const skill = skills.find((candidate) => candidate.name === name);
  if (!skill) throw new Error(`There is no such skill. There are: ${skills.map((known) => known.name).join(', ')}.`);
  const folder = await realpath(skill.folder);
  const path = await realpath(resolve(folder, file)).catch(() => '');
  if (!path.startsWith(folder + sep)) throw new Error(`The skill has no file ${file}.`);
  return readText(path);
}
