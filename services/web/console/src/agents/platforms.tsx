import type { ReactNode } from 'react';
import { request } from '../api/client.ts';
import { useAction, useYou } from '../api/hooks.ts';
import type { PlatformView, Steps } from '../api/types.ts';
import { capitalised, nameOfPlace } from '../format.ts';
import { Code, Status } from '../ui/bits.tsx';
import { Field, withFields } from '../ui/controls.tsx';
import { Problem } from '../ui/page.tsx';

const VIA = {
  socket: 'Messages arrive over a socket.',
  http: 'Messages arrive over HTTP.',
  pull: 'Messages are pulled from a queue.',
};

export function Platform({ platform }: { platform: PlatformView }): ReactNode {
  const { id, state, via, cause, asks_workspace } = platform;
  const { admin } = useYou();
  const about =
    state === 'connected' && via ? VIA[via] : cause ? capitalised(cause) : !admin && 'An admin can connect it.';
  return (
    <div className="setting stack">
      <div className="heading">
        <div>
          <strong>{nameOfPlace(id)}</strong>
          <p className="quiet">{about}</p>
        </div>
        <Status state={state} />
      </div>
      {admin && (state !== 'connected' || asks_workspace) && <Connect platform={platform} />}
    </div>
  );
}

export function Connect({ platform: { id, asks_workspace } }: { platform: PlatformView }): ReactNode {
  const connect = useAction((body: object) => request<Steps>('POST', `/platforms/${id}/connect`, body));
  const name = nameOfPlace(id);
  if (!connect.data) {
    return (
      <>
        <form className="row bottom" onSubmit={withFields(connect.mutate)}>
          {asks_workspace && <Field label="Id of the workspace" name="workspace" placeholder="T0123456789" required />}
          <button type="submit" className="button primary" disabled={connect.isPending}>
            Connect {name}
          </button>
        </form>
        <Problem error={connect.error} />
      </>
    );
  }
  const { url, variables, config } = connect.data;
  return (
    <ol className="steps">
      <li>
        <a href={url} target="_blank" rel="noreferrer">
          {config ? `Create the app in ${name}, and install it` : `Install the app in ${name}`}
        </a>
        .
      </li>
      {variables && (
        <li>
          Add these to <code>.env</code>:
          <Code
            value={Object.entries(variables)
              .map(([variable, where]) => `# ${where}\n${variable}=`)
              .join('\n')}
          />
        </li>
      )}
      {config && (
        <li>
          Add this to <code>onedoor.yaml</code>. This page notices when you save it.
          <Code value={config} />
        </li>
      )}
    </ol>
  );
}
