import type { DryRunView, ExecutionDetailView, WorkflowView } from '@onedoor/config';
import type { z } from 'zod';

// The API's own schemas give the types, so that a change there fails the type check here.
export type { AuditEntry, Explanation, Moment } from '@onedoor/audit';
export type { AutomationView, FireView, WatchView } from '@onedoor/config';
export type { Steps } from '../../../src/connector.ts';
export type { AgentView } from '../../../src/routes/agents.ts';
export type { CoworkerView } from '../../../src/routes/coworkers.ts';
export type { KeyView } from '../../../src/routes/keys.ts';
export type { NoteView } from '../../../src/routes/notes.ts';
export type { Activity, DeadLetter, Point, ServiceView } from '../../../src/routes/operations.ts';
export type { PlatformView } from '../../../src/routes/platforms.ts';
export type { LoginView } from '../../../src/routes/sign-in.ts';
export type { TriggersView } from '../../../src/routes/triggers.ts';
export type { SessionView, TurnView } from '../../../src/sessions/views.ts';
export type { ApprovalView } from '../../../src/views.ts';

export type Workflow = z.infer<typeof WorkflowView>;
export type Execution = z.infer<typeof ExecutionDetailView>;
export type DryRun = z.infer<typeof DryRunView>;
