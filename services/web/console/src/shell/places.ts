import {
  Activity,
  Bot,
  CalendarClock,
  CircleHelp,
  Inbox,
  type LucideIcon,
  MessagesSquare,
  ScrollText,
  SquarePen,
  Workflow,
} from 'lucide-react';
import { useEffect } from 'react';
import { useLocation } from 'wouter';

const CHORD_MS = 1500;

export const PLACES: { href: string; name: string; icon: LucideIcon; letter: string; forAdmins?: true }[] = [
  { href: '/', name: 'New chat', icon: SquarePen, letter: 'c' },
  { href: '/approvals', name: 'Approvals', icon: Inbox, letter: 'i' },
  { href: '/sessions', name: 'Sessions', icon: MessagesSquare, letter: 's' },
  { href: '/agents', name: 'Agents', icon: Bot, letter: 'a' },
  { href: '/automations', name: 'Automations', icon: CalendarClock, letter: 'u' },
  { href: '/workflows', name: 'Workflows', icon: Workflow, letter: 'w' },
  { href: '/why', name: 'Why', icon: CircleHelp, letter: 'y' },
  { href: '/operations', name: 'Operations', icon: Activity, letter: 'o', forAdmins: true },
  { href: '/audit', name: 'Audit', icon: ScrollText, letter: 'l', forAdmins: true },
];

/** G, then a place's letter, goes there. Escape leaves a field, so that the keys work from anywhere. */
export function useShortcuts(): void {
  const [, navigate] = useLocation();
  useEffect(() => {
    let chordAtMs = -Infinity;
    const onKey = ({ key, target, metaKey, ctrlKey, altKey, timeStamp }: KeyboardEvent): void => {
      const field = (target as Element).closest<HTMLElement>('input, textarea, select');
      if (key === 'Escape') field?.blur();
      if (field || metaKey || ctrlKey || altKey) return;
      const place = timeStamp - chordAtMs < CHORD_MS && PLACES.find(({ letter }) => letter === key);
      chordAtMs = key === 'g' ? timeStamp : -Infinity;
      // After the key has been typed, or it would land in the field that the next page focuses.
      if (place) setTimeout(navigate, 0, place.href);
    };
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, [navigate]);
}
