import { ArrowUp, Paperclip, Square, X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from 'react';
import { request, withQuery } from '../api/client.ts';
import { useAction } from '../api/hooks.ts';
import type { CoworkerView } from '../api/types.ts';
import { Choice } from '../ui/controls.tsx';
import { Problem } from '../ui/page.tsx';

const MAX_FILE_BYTES = 50 * 2 ** 20;

export const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

interface ComposerProps {
  agent: Pick<CoworkerView, 'id' | 'name' | 'plans'>;
  conversationKey: string;
  onSent?(sessionId: string): void;
  /** Given while a turn is open. */
  onStop?(): void;
  children?: ReactNode;
}

async function upload(file: File): Promise<string> {
  if (file.size > MAX_FILE_BYTES) throw new Error(`${file.name} is over the limit of 50 MB. Remove it.`);
  const path = withQuery('/files', { name: file.name.slice(-100) });
  return (
    await request<{ id: string }>('POST', path, file, { 'content-type': file.type || 'application/octet-stream' })
  ).id;
}

export function Composer({ agent, conversationKey, onSent, onStop, children }: ComposerProps): ReactNode {
  const [text, setText] = useState('');
  const [files, setFiles] = useState<File[]>([]);
  const [mode, setMode] = useState<'auto' | 'plan'>('auto');
  const [field, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  /** A message whose answer was lost on the way keeps its key, so that sending it again cannot run it twice. */
  const unanswered = useRef({ json: '', key: '' });
  useEffect(() => {
    if (matchMedia('(pointer: fine)').matches) field.current?.focus();
  }, [field]);

  const send = useAction(async () => {
    const body = {
      ...{ agent: agent.id, message: text, conversation_key: conversationKey, headless: false, wait: false },
      mode: agent.plans ? mode : 'auto',
      attachments: await Promise.all(files.map(upload)),
    };
    const json = JSON.stringify(body);
    if (unanswered.current.json !== json) unanswered.current = { json, key: newKey() };
    const headers = { 'idempotency-key': unanswered.current.key };
    const run = await request<{ session_id: string }>('POST', '/runs', body, headers).catch((error) => {
      if (error.status >= 400 && error.status < 500) unanswered.current.json = '';
      throw error;
    });
    unanswered.current.json = '';
    setText((now) => (now.startsWith(text) ? now.slice(text.length) : now));
    setFiles([]);
    onSent?.(run.session_id);
  });
  const canSend = text.trim() !== '' && !send.isPending;
  const attach = (more: FileList | null): void => setFiles([...files, ...(more ?? [])]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    if (canSend) send.mutate();
  };

  return (
    <div className="stack">
      <Problem error={send.error} />
      <div className="composer">
        <div className="row">
          {files.map((file) => (
            <span key={`${file.name} ${file.lastModified}`} className="chip">
              <span className="clipped">{file.name}</span>
              <button
                type="button"
                className="icon-button"
                title={`Remove ${file.name}`}
                onClick={() => setFiles(files.filter((other) => other !== file))}
              >
                <X />
              </button>
            </span>
          ))}
        </div>
        <textarea
          ref={field}
          aria-label="Message"
          placeholder={`Message ${agent.name}`}
          rows={2}
          value={text}
          onChange={(event) => setText(event.target.value)}
          onKeyDown={onKeyDown}
          onPaste={(event) => attach(event.clipboardData.files)}
        />
        <div className="row">
          <input ref={picker} type="file" multiple hidden value="" onChange={(event) => attach(event.target.files)} />
          <button type="button" className="icon-button" title="Attach files" onClick={() => picker.current?.click()}>
            <Paperclip />
          </button>
          {children}
          {agent.plans && (
            <Choice label="Mode" options={{ auto: 'Auto', plan: 'Plan' }} value={mode} onChange={setMode} />
          )}
          <span className="spacer" />
          {onStop && (
            <button type="button" className="button" onClick={onStop}>
              <Square /> Stop
            </button>
          )}
          <button
            type="button"
            className="button primary round"
            title="Send"
            disabled={!canSend}
            onClick={() => send.mutate()}
          >
            <ArrowUp />
          </button>
        </div>
      </div>
    </div>
  );
}
