import { lazy, type ReactNode, Suspense } from 'react';
import { Link, Route, Switch, useLocation } from 'wouter';
import { AgentPage } from './agents/agent-page.tsx';
import { AgentsPage } from './agents/agents-page.tsx';
import { useResource } from './api/hooks.ts';
import type { LoginView } from './api/types.ts';
import { AutomationPage } from './automations/automation-page.tsx';
import { AutomationsPage } from './automations/automations-page.tsx';
import { NewChatPage } from './chat/new-chat-page.tsx';
import { SessionPage } from './chat/session-page.tsx';
import { ApprovalsPage } from './pages/approvals-page.tsx';
import { AuditPage } from './pages/audit-page.tsx';
import { KeysPage } from './pages/keys-page.tsx';
import { SessionsPage } from './pages/sessions-page.tsx';
import { SignInPage } from './pages/sign-in-page.tsx';
import { WhyPage } from './pages/why-page.tsx';
import { Shell } from './shell/shell.tsx';
import { Empty, Page } from './ui/page.tsx';
import { ExecutionPage, WorkflowPage, WorkflowsPage } from './workflows/workflow-pages.tsx';

const OperationsPage = lazy(() => import('./operations/operations-page.tsx'));

export function App(): ReactNode {
  const [location] = useLocation();
  const { data: login, error } = useResource<LoginView>('/login');
  if (!login && !error) return null;
  if (!login?.you || location === '/sign-in') return <SignInPage login={login} error={error} />;
  return (
    <Shell>
      <Suspense>
        <Switch>
          <Route path="/" component={NewChatPage} />
          <Route path="/sessions" component={SessionsPage} />
          <Route path="/sessions/:id">{({ id }) => <SessionPage key={id} id={encodeURIComponent(id)} />}</Route>
          <Route path="/approvals" component={ApprovalsPage} />
          <Route path="/agents" component={AgentsPage} />
          <Route path="/agents/:id/:tab?">
            {({ id, tab }) => <AgentPage key={id} id={encodeURIComponent(id)} tab={tab} />}
          </Route>
          <Route path="/automations" component={AutomationsPage} />
          <Route path="/automations/:id">{({ id }) => <AutomationPage key={id} id={encodeURIComponent(id)} />}</Route>
          <Route path="/workflows" component={WorkflowsPage} />
          <Route path="/workflows/:id">{({ id }) => <WorkflowPage key={id} id={encodeURIComponent(id)} />}</Route>
          <Route path="/executions/:id">{({ id }) => <ExecutionPage id={encodeURIComponent(id)} />}</Route>
          <Route path="/why" component={WhyPage} />
          <Route path="/operations" component={OperationsPage} />
          <Route path="/audit" component={AuditPage} />
          <Route path="/keys" component={KeysPage} />
          <Route>
            <Page title="Not found">
              <Empty title="There is no such page">
                <Link href="/">Start a chat</Link>
              </Empty>
            </Page>
          </Route>
        </Switch>
      </Suspense>
    </Shell>
  );
}
