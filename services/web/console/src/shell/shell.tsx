import { Dialog } from '@base-ui/react/dialog';
import { focusManager, useMutation } from '@tanstack/react-query';
import { KeyRound, LogOut, Menu, SunMoon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { request } from '../api/client.ts';
import { LIVE_MS, useList, useResource, useYou } from '../api/hooks.ts';
import type { ApprovalView, SessionView } from '../api/types.ts';
import logo from '../logo.svg';
import { Problem } from '../ui/page.tsx';
import { PLACES, useShortcuts } from './places.ts';
import { toggleTheme } from './theme.ts';

async function endLogin(): Promise<void> {
  // Pauses the polling, which would now be refused. Loading the page afresh then drops all that was read.
  focusManager.setFocused(false);
  await request('DELETE', '/login');
  window.location.assign('/');
}

export function Brand(): ReactNode {
  return (
    <div className="brand">
      <img src={logo} alt="" width={22} height={22} />
      Onedoor
    </div>
  );
}

export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [menuOpen, setMenuOpen] = useState(false);
  useShortcuts();
  return (
    <div className="shell">
      <header className="top-bar">
        <Dialog.Root open={menuOpen} onOpenChange={setMenuOpen}>
          <Dialog.Trigger className="icon-button" aria-label="Menu">
            <Menu />
          </Dialog.Trigger>
          <Dialog.Portal>
            <Dialog.Backdrop className="backdrop" />
            <Dialog.Popup className="drawer" aria-label="Menu">
              <Sidebar onLeave={() => setMenuOpen(false)} />
            </Dialog.Popup>
          </Dialog.Portal>
        </Dialog.Root>
        <Brand />
      </header>
      <Sidebar />
      <main>{children}</main>
    </div>
  );
}

function Sidebar({ onLeave }: { onLeave?(): void }): ReactNode {
  const you = useYou();
  const [location] = useLocation();
  const waiting = useList<ApprovalView>('/approvals', LIVE_MS).items?.length;
  const chats = useResource<{ items: SessionView[] }>('/sessions?scope=chats&limit=15').data?.items ?? [];
  const signOut = useMutation({ mutationFn: endLogin, onError: () => focusManager.setFocused(undefined) });
  const inChat = chats.some(({ session_id }) => location === `/sessions/${session_id}`);
  const link = (href: string, isHere = location === href) =>
    ({ href, onClick: onLeave, 'aria-current': isHere ? 'page' : undefined }) as const;

  return (
    <nav className="sidebar" aria-label="Main">
      <Brand />
      {PLACES.filter(({ forAdmins }) => you.admin || !forAdmins).map(({ href, name, icon: Icon, letter }) => (
        <Link key={href} className="place" {...link(href, !inChat && `/${location.split('/')[1]}` === href)}>
          <Icon />
          {name}
          {href === '/approvals' && waiting ? (
            <span className="count">{waiting}</span>
          ) : (
            <span className="keys" aria-hidden data-keys={`G ${letter.toUpperCase()}`} />
          )}
        </Link>
      ))}
      <div className="recent">
        {chats.length > 0 && <div className="label">Your chats</div>}
        {chats.map(({ session_id, title }) => (
          <Link key={session_id} className="place" {...link(`/sessions/${session_id}`)}>
            <span className="clipped">{title || 'Untitled'}</span>
          </Link>
        ))}
      </div>
      <Problem error={signOut.error} />
      <Link className="place" {...link('/keys')}>
        <KeyRound />
        API keys
      </Link>
      <div className="you">
        <span className="clipped">{you.kind === 'operator' ? 'Operator' : you.name}</span>
        <button type="button" className="icon-button" title="Switch between light and dark" onClick={toggleTheme}>
          <SunMoon />
        </button>
        <button type="button" className="icon-button" title="Sign out" onClick={() => signOut.mutate()}>
          <LogOut />
        </button>
      </div>
    </nav>
  );
}
