import { type ReactNode, useEffect, useId } from 'react';
import type { List } from '../api/hooks.ts';

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Onedoor`;
  }, [title]);
}

interface Titled {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Page({ title, about, actions, children }: Titled): ReactNode {
  useTitle(title);
  return (
    <div className="page">
      <div className="heading">
        <div>
          <h1>{title}</h1>
          {about && <p className="quiet">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </div>
  );
}

/** In the place of a page whose subject has not come: nothing while it loads, and then why it did not. */
export function Unloaded({ title, error }: { title: string; error: Error | null }): ReactNode {
  return (
    error && (
      <Page title={title}>
        <Problem error={error} />
      </Page>
    )
  );
}

export function Section({ title, about, actions, children }: Titled): ReactNode {
  const id = useId();
  return (
    <section className="stack" aria-labelledby={id}>
      <div className="heading">
        <div>
          <h2 id={id}>{title}</h2>
          {about && <p className="quiet">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children && <p className="quiet">{children}</p>}
    </div>
  );
}

export function Problem({ error }: { error: { message: string } | null | undefined }): ReactNode {
  return (
    error && (
      <p className="notice bad" role="alert">
        {error.message}
      </p>
    )
  );
}

interface ListingProps<Item> {
  list: List<Item>;
  empty: ReactNode;
  children(items: Item[]): ReactNode;
}

/** A list in each of its states: loading, failed, empty, full, and with more to come. */
export function Listing<Item>({ list: { items, error, busy, more }, empty, children }: ListingProps<Item>): ReactNode {
  return (
    <>
      <Problem error={error} />
      {!items && !error && <div className="loading" role="status" aria-label="Loading" />}
      {items && (items.length > 0 ? children(items) : !more && empty)}
      {more && (
        <button type="button" className="button more" disabled={busy} onClick={more}>
          {busy ? 'Looking…' : items?.length ? 'Show more' : 'Nothing yet. Look further back'}
        </button>
      )}
    </>
  );
}
