import { Check, Copy } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { capitalised, exactTime, relativeTime } from '../format.ts';

export type Tone = 'plain' | 'good' | 'waiting' | 'bad';

const STATES: Record<Exclude<Tone, 'plain'>, string[]> = {
  good: ['completed', 'done', 'enabled', 'ready', 'leading', 'up', 'granted', 'connected', 'delivered'],
  waiting: [
    'queued',
    'running',
    'started',
    'input-required',
    'pending',
    'awaiting',
    'approved',
    'starting',
    'waiting',
    'connecting',
  ],
  bad: ['failed', 'refused', 'denied', 'unknown', 'blocked', 'down', 'not running', 'disconnected'],
};

export const toneOf = (state: string): Tone =>
  (['good', 'waiting', 'bad'] as const).find((tone) => STATES[tone].includes(state)) ?? 'plain';

export function Status({ state, tone = toneOf(state) }: { state: string; tone?: Tone }): ReactNode {
  return <span className={`badge ${tone}`}>{state === 'input-required' ? 'Needs a person' : capitalised(state)}</span>;
}

export function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={exactTime(at)}>
      {relativeTime(at)}
    </time>
  );
}

export function Avatar({ name, agent }: { name: string; agent?: boolean }): ReactNode {
  return <span className={agent ? 'avatar agent' : 'avatar'} aria-hidden data-initial={[...name][0]?.toUpperCase()} />;
}

export function Figure({ name, value }: { name: string; value: string }): ReactNode {
  return (
    <div className="figure">
      <span className="quiet">{name}</span>
      <strong>{value}</strong>
    </div>
  );
}

/** Text as it is; any other value as JSON. Marks that reorder or hide text are spelt out, so that it reads as it runs. */
export function Code({ value }: { value: unknown }): ReactNode {
  const text = typeof value === 'string' ? value : (JSON.stringify(value, null, 2) ?? '');
  const shown = text.replace(/[\u200b\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  const block = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState<string>();
  const copy = (): void => {
    // Over plain HTTP a page has no clipboard, so the text is selected instead.
    if (navigator.clipboard) void navigator.clipboard.writeText(text).then(() => setCopied(text));
    else if (block.current) getSelection()?.selectAllChildren(block.current);
  };
  return (
    <div className="code">
      <pre ref={block}>{shown}</pre>
      <button type="button" className="icon-button" title={copied === text ? 'Copied' : 'Copy'} onClick={copy}>
        {copied === text ? <Check /> : <Copy />}
      </button>
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="card padded facts">
      {Object.entries(facts).map(
        ([name, value]) =>
          value && (
            <div key={name}>
              <dt className="quiet">{name}</dt>
              <dd className="plain-text">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
