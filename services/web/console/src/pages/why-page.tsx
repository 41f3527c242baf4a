import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import { request, withQuery } from '../api/client.ts';
import { useAction, useResource } from '../api/hooks.ts';
import type { Explanation, Moment } from '../api/types.ts';
import { duration, exactTime } from '../format.ts';
import { Field, withFields } from '../ui/controls.tsx';
import { Empty, Page, Problem, Section } from '../ui/page.tsx';

const REFRESH_MS = 1500;

export function WhyPage(): ReactNode {
  const [query, setQuery] = useSearchParams();
  const link = query.get('link') ?? '';
  const { data, error } = useResource<Explanation>(link ? withQuery('/why', { link }) : undefined, REFRESH_MS);
  const post = useAction((paths: string[]) => Promise.all(paths.map((path) => request('POST', path))));
  const button = (name: string, paths: string[]): ReactNode => (
    <button type="button" className="button primary" disabled={post.isPending} onClick={() => post.mutate(paths)}>
      {name}
    </button>
  );
  const actions = data && (
    <>
      {data.session_id && (
        <Link className="button" href={`/sessions/${data.session_id}`}>
          Open the session
        </Link>
      )}
      {data.execution_id && (
        <Link className="button" href={`/executions/${data.execution_id}`}>
          Open the execution
        </Link>
      )}
      {data.dead_letters.length > 0 &&
        button(
          'Send again',
          data.dead_letters.map((id) => `/dead-letters/${id}/retry`),
        )}
      {data.retryable && button('Retry', [`/runs/${data.run_id}/retry`])}
    </>
  );

  return (
    <Page title="Why didn't it answer?" about="See what became of any message, from the door to the reply.">
      <form className="row bottom" key={link} onSubmit={withFields((fields) => setQuery(fields))}>
        <Field
          label="Link of a message, or id of a run"
          name="link"
          defaultValue={link}
          placeholder="https://example.slack.com/archives/…"
          required
        />
        <button type="submit" className="button">
          Explain
        </button>
      </form>
      <Problem error={error ?? post.error} />
      {!link && <Empty title="Paste a link">In the message's menu in your chat, choose "Copy link".</Empty>}
      {data && (
        <Section title="Timeline" actions={actions}>
          <Timeline moments={data.timeline} />
        </Section>
      )}
    </Page>
  );
}

function Timeline({ moments }: { moments: Moment[] }): ReactNode {
  const startMs = Date.parse(moments[0]?.at ?? '');
  return (
    <ol className="card padded timeline">
      {moments.map(({ at, tone, title, detail }, index) => (
        <li key={index} className={tone}>
          <div className="heading">
            <strong>{title}</strong>
            {at && (
              <time className="quiet" dateTime={at} title={exactTime(at)}>
                {index > 0 && startMs ? `+${duration(Math.max(0, Date.parse(at) - startMs))}` : exactTime(at)}
              </time>
            )}
          </div>
          {detail && <p className="quiet">{detail}</p>}
        </li>
      ))}
    </ol>
  );
}
