const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;
const PLACES: Record<string, string> = {
  slack: 'Slack',
  gchat: 'Google Chat',
  chat: 'Console',
  api: 'API',
  agent: 'Another agent',
  email: 'Email',
};

export const nameOfPlace = (place: string): string => PLACES[place] ?? capitalised(place);
export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function relativeTime(at: string): string {
  const aheadMs = Date.parse(at) - Date.now();
  const [unit, unitMs] = UNITS.find(([, lengthMs]) => Math.abs(aheadMs) >= lengthMs) ?? [];
  if (!unit) return aheadMs > 2000 ? 'in under a minute' : 'just now';
  return new Intl.RelativeTimeFormat('en').format(Math.round(aheadMs / unitMs), unit);
}

export const exactTime = (at: string): string =>
  new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' });

export const count = (value: number): string =>
  value.toLocaleString('en', { notation: value < 10_000 ? 'standard' : 'compact', maximumFractionDigits: 1 });

export const amount = (value: number): string =>
  value.toLocaleString('en', { minimumFractionDigits: 2, maximumFractionDigits: value < 0.1 ? 4 : 2 });

export function duration(durationMs: number): string {
  if (durationMs < 1000) return `${Math.round(durationMs)} ms`;
  if (durationMs < 120_000) return `${count(durationMs / 1000)} s`;
  return durationMs < 7_200_000 ? `${count(durationMs / 60_000)} min` : `${count(durationMs / 3_600_000)} h`;
}

/** Such as "Tomorrow at 9:00 AM", in the reader's own time zone. */
export function timeInWords(at: string): string {
  const date = new Date(at);
  const midnightMs = (day: Date): number => new Date(day).setHours(0, 0, 0, 0);
  const days = Math.round((midnightMs(date) - midnightMs(new Date())) / 86_400_000);
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  const day =
    ['Today', 'Tomorrow'][days] ??
    date.toLocaleDateString('en', { weekday: 'long', month: 'short', day: 'numeric', year });
  return `${day} at ${date.toLocaleTimeString(undefined, { timeStyle: date.getSeconds() ? 'medium' : 'short' })}`;
}
