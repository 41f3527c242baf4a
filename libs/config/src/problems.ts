import { distance } from 'fastest-levenshtein';
import { z } from 'zod';

export type Path = PropertyKey[];

export interface Problem {
  path: Path;
  message: string;
}

const KINDS: Record<string, string> = {
  string: 'text (put it in quotes)',
  object: 'a set of "key: value" entries',
  record: 'a set of "key: value" entries',
  array: 'a list, such as [a, b]',
  int: 'a whole number',
  number: 'a number',
};

/** Words a schema's complaint so that it can follow the key's name. */
export const wordIssue: z.core.$ZodErrorMap = (issue) => {
  switch (issue.code) {
    case 'invalid_type':
      return issue.input === undefined ? 'is missing' : `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'invalid_value':
      return `must be one of ${issue.values.join(', ')}`;
    case 'invalid_key':
      return issue.issues[0]?.message;
    case 'too_small':
      return `must be at least ${issue.minimum}`;
    case 'too_big':
      return `must be at most ${issue.maximum}${issue.origin === 'string' ? ' characters' : ''}`;
    case 'unrecognized_keys':
      // One issue covers several keys, so the known ones are passed on for `problemsOf`.
      return issue.inst instanceof z.ZodObject ? Object.keys(issue.inst.shape).join(' ') : undefined;
    default:
      return undefined;
  }
};

export function problemsOf(error: z.ZodError): Problem[] {
  return error.issues.flatMap((issue): Problem[] => {
    if (issue.code !== 'unrecognized_keys') return [issue];
    return issue.keys.map((key) => ({
      path: [...issue.path, key],
      message: unknownKey(key, issue.message.split(' ')),
    }));
  });
}

function unknownKey(key: string, known: string[]): string {
  const plain = (word: string): string => word.toLowerCase().replace(/[-_\s]/g, '');
  const distances = known.map((word) => distance(plain(key), plain(word)));
  const least = Math.min(...distances, Math.max(1, key.length / 3));
  const meant = known.filter((_word, index) => distances[index] === least).map((word) => `"${word}"`);
  const fix = meant.length > 0 ? `Did you mean ${meant.join(' or ')}?` : `The keys here are ${known.join(', ')}.`;
  return `is not a key that Onedoor knows. ${fix}`;
}
