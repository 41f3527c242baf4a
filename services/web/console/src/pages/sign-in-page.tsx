import { type ReactNode, useEffect, useState } from 'react';
import { API, request, withQuery } from '../api/client.ts';
import type { LoginView } from '../api/types.ts';
import { Brand } from '../shell/shell.tsx';
import { Code } from '../ui/bits.tsx';
import { Problem, useTitle } from '../ui/page.tsx';

const FAILURES = new Map([
  ['domain', 'That account is not of a domain that may sign in here. Use your work account.'],
  ['unverified', 'The provider has not verified the email address of that account.'],
  ['stale', 'That took too long, or began in another browser. Try again.'],
]);

export function SignInPage({ login, error }: { login: LoginView | undefined; error: Error | null }): ReactNode {
  const [refusal, setRefusal] = useState<Error>();
  const [busy, setBusy] = useState(false);
  const failed = new URLSearchParams(location.search).get('failed');
  const failure = failed && (FAILURES.get(failed) ?? "The provider did not sign you in. The operator's log says why.");
  const next = location.pathname === '/sign-in' ? undefined : location.pathname + location.search;
  useTitle('Sign in');

  useEffect(() => {
    const redeem = (): void => {
      const ticket = location.pathname === '/sign-in' && location.hash.slice(1);
      if (!ticket) return;
      setBusy(true);
      request('POST', '/login', { ticket }).then(
        () => location.replace('/'),
        (thrown) => {
          setRefusal(thrown);
          setBusy(false);
        },
      );
    };
    redeem();
    addEventListener('hashchange', redeem);
    return () => removeEventListener('hashchange', redeem);
  }, []);

  return (
    <main className="sign-in">
      <div className="card padded stack">
        <Brand />
        <h1>{busy ? 'Signing you in…' : 'Sign in'}</h1>
        <Problem error={refusal ?? error ?? (failure ? { message: failure } : undefined)} />
        {!busy && login?.you && (
          <a className="button primary" href="/">
            Continue as {login.you.name}
          </a>
        )}
        {!busy && login?.provider && (
          <a className="button primary" href={API + withQuery('/login/oidc', { next })}>
            Sign in with {login.provider}
          </a>
        )}
        {!busy && (
          <>
            <p className="quiet">
              {login?.provider ? 'Or open' : 'Open'} a one-time link. Whoever runs Onedoor makes one with:
            </p>
            <Code value="onedoor sign-in" />
            <p className="quiet">
              In a checkout, that is <code>npm run onedoor -- sign-in</code>.
            </p>
          </>
        )}
      </div>
    </main>
  );
}
