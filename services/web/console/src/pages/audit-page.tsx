import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import { withQuery } from '../api/client.ts';
import { useList } from '../api/hooks.ts';
import type { AuditEntry } from '../api/types.ts';
import { exactTime } from '../format.ts';
import { Code } from '../ui/bits.tsx';
import { Field, withFields } from '../ui/controls.tsx';
import { Empty, Listing, Page } from '../ui/page.tsx';
import { Table } from '../ui/table.tsx';

const FILTERS = { agent: 'Agent', person: 'Person', session: 'Session', type: 'Type', from: 'From', to: 'To' };

const instantOf = (local: string | undefined): string | undefined => (local && new Date(local).toJSON()) || undefined;

export function AuditPage(): ReactNode {
  const [query, setQuery] = useSearchParams();
  const filter = Object.fromEntries(query);
  const list = useList<AuditEntry>(
    withQuery('/audit', { ...filter, from: instantOf(filter.from), to: instantOf(filter.to), limit: 50 }),
  );
  const search = withFields((fields) => setQuery(Object.entries(fields).filter(([, value]) => value)));

  return (
    <Page title="Audit" about="Every event in the log, the newest first, without what people and agents wrote.">
      <form className="fields" key={query.toString()} onSubmit={search}>
        {Object.entries(FILTERS).map(([name, label]) => (
          <Field
            key={name}
            label={label}
            name={name}
            defaultValue={filter[name]}
            type={name === 'from' || name === 'to' ? 'datetime-local' : 'text'}
            placeholder={name === 'type' ? 'Such as approval' : 'Any'}
          />
        ))}
        <button type="submit" className="button">
          Search
        </button>
      </form>
      <Listing list={list} empty={<Empty title="No event matches">Try a wider search.</Empty>}>
        {(entries) => (
          <Table
            items={entries}
            keyOf={({ id }) => id}
            columns={{
              Event: ({ type, facts }) => (
                <details className="step bare">
                  <summary>
                    <ChevronRight />
                    <code>{type}</code>
                  </summary>
                  <Code value={facts} />
                </details>
              ),
              Agent: ({ agent }) => agent,
              Person: ({ person }) => person,
              Session: ({ session_id: id }) =>
                id && (
                  <Link href={`/sessions/${id}`} title={id}>
                    …{id.slice(-10)}
                  </Link>
                ),
              Time: ({ at }) => exactTime(at),
            }}
          />
        )}
      </Listing>
    </Page>
  );
}
