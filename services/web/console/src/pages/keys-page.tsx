import type { ReactNode } from 'react';
import { API, request } from '../api/client.ts';
import { useAction, useList, useYou } from '../api/hooks.ts';
import type { KeyView } from '../api/types.ts';
import { Code, Time } from '../ui/bits.tsx';
import { Confirm, Field, withFields } from '../ui/controls.tsx';
import { Empty, Listing, Page, Problem } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';

export function KeysPage(): ReactNode {
  const you = useYou();
  const list = useList<KeyView>('/keys');
  const create = useAction((body: object) => request<{ id: string; key: string }>('POST', '/keys', body));
  const revoke = useAction((id: string) => request('DELETE', `/keys/${id}`));
  const about = (
    <>
      A key runs its holder's agents over <a href={`${API}/openapi.json`}>the API</a>.
    </>
  );
  return (
    <Page title="API keys" about={about}>
      <form className="row bottom" onSubmit={withFields(create.mutate)}>
        {you.kind === 'operator' && (
          <Field label="For" name="user" type="email" placeholder="ann@example.com" required />
        )}
        <button type="submit" className="button primary" disabled={create.isPending}>
          Create a key
        </button>
      </form>
      <Problem error={create.error ?? revoke.error} />
      {create.data && create.data.id !== revoke.variables && (
        <div className="notice stack" role="status">
          Copy it now. Only its hash is stored, so it is not shown again.
          <Code value={create.data.key} />
        </div>
      )}
      <Listing list={list} empty={<Empty title="No keys" />}>
        {(keys) => (
          <Table
            items={keys}
            keyOf={({ id }) => id}
            columns={{
              Key: ({ id }) => <code>{id}</code>,
              Holder: ({ holder }) => holder,
              Created: (key) => <Time at={key.created_at} />,
              Actions: ({ id }) => (
                <Confirm verb="Revoke" what="this key" onConfirm={() => revoke.mutate(id)}>
                  Whatever uses it is refused from now on.
                </Confirm>
              ),
            }}
          />
        )}
      </Listing>
    </Page>
  );
}
