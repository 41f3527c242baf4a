import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Connect } from '../agents/platforms.tsx';
import { LIVE_MS, useList } from '../api/hooks.ts';
import type { PlatformView } from '../api/types.ts';
import { nameOfPlace } from '../format.ts';
import { Code, Status } from '../ui/bits.tsx';
import { Choice, Field } from '../ui/controls.tsx';

const PROVIDERS = { anthropic: 'Anthropic', openai: 'OpenAI', google: 'Google', 'openai-compatible': 'Local' };
type Provider = keyof typeof PROVIDERS;

/** The steps from nothing to an agent in Slack. Each ticks itself off once the running system has it. */
export function FirstRun({ hasAgent }: { hasAgent: boolean }): ReactNode {
  const platforms = useList<PlatformView>('/platforms', LIVE_MS).items;
  const isConnected = platforms?.some(({ state }) => state === 'connected');
  if (!platforms || (hasAgent && isConnected)) return null;
  return (
    <section className="card" aria-label="Set up">
      <Step title="Connect a model" done={hasAgent} current={!hasAgent}>
        <ModelStep />
      </Step>
      {platforms.map((platform) => (
        <Step
          key={platform.id}
          title={`Connect ${nameOfPlace(platform.id)}`}
          done={platform.state === 'connected'}
          current={hasAgent && platform === platforms[0]}
        >
          {platform.cause && <p className="notice bad">{platform.cause}</p>}
          <Connect platform={platform} />
        </Step>
      ))}
    </section>
  );
}

function Step({
  title,
  done,
  current,
  children,
}: {
  title: string;
  done: boolean;
  current: boolean;
  children: ReactNode;
}): ReactNode {
  return (
    <details className="set-up" open={current}>
      <summary>
        <ChevronRight />
        <strong className="spacer">{title}</strong>
        <Status state={done ? 'done' : 'to do'} />
      </summary>
      <div className="stack">{children}</div>
    </details>
  );
}

function ModelStep(): ReactNode {
  const [provider, setProvider] = useState<Provider>('anthropic');
  const [model, setModel] = useState('');
  const [owner, setOwner] = useState('');
  const isLocal = provider === 'openai-compatible';
  const email = JSON.stringify(owner.trim() || 'you@example.com');
  const config = `admins: [${email}]
agents:
  atlas:
    name: Atlas
    owner: ${email}
    instructions: You help the team.
    model:
      provider: ${provider}
      id: ${JSON.stringify(model.trim() || 'MODEL-ID')}
      ${isLocal ? 'baseUrl: http://127.0.0.1:11434/v1' : 'apiKey: ${MODEL_KEY}'}`;
  return (
    <>
      <Choice label="Provider" options={PROVIDERS} value={provider} onChange={setProvider} />
      <div className="fields">
        <Field
          label="Model id"
          placeholder="As the provider lists it"
          value={model}
          onChange={({ target }) => setModel(target.value)}
        />
        <Field
          label="Your email"
          placeholder="you@example.com"
          value={owner}
          onChange={({ target }) => setOwner(target.value)}
        />
      </div>
      {!isLocal && (
        <p>
          In the folder where you started Onedoor, add <code>MODEL_KEY=your key</code> to <code>.env</code>.
        </p>
      )}
      <p>
        Save this {isLocal ? 'in the folder where you started Onedoor' : 'there'} as <code>onedoor.yaml</code>. This
        page notices when you do.
      </p>
      <Code value={config} />
    </>
  );
}
