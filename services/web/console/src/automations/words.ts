import type { AutomationView } from '../api/types.ts';
import { timeInWords } from '../format.ts';

export function scheduleOf({ cron, timezone, every, at }: AutomationView): string {
  if (every) return `Every ${every}`;
  return at ? `Once: ${timeInWords(at)}` : `${cron} (${timezone ?? 'UTC'})`;
}

/** As they are typed in the form, such as "slack #support, owner". */
export function targetsInWords(to: AutomationView['to']): string {
  return to.map((target) => (typeof target === 'string' ? target : Object.entries(target).flat().join(' '))).join(', ');
}

export function targetsOf(typed: string): AutomationView['to'] {
  return typed
    .split(',')
    .filter((target) => target.trim())
    .map((target) => {
      const [first = '', ...room] = target.trim().split(/\s+/);
      return room.length > 0 ? { [first.toLowerCase().replace(/:$/, '')]: room.join(' ') } : first;
    });
}
