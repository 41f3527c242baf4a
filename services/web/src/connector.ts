import { z } from 'zod';

export const Steps = z.object({
  url: z.string().describe('The page of the platform on which to go on.'),
  variables: z.record(z.string(), z.string()).optional().describe('What to put in .env afterwards, and where it is.'),
  config: z.string().optional().describe('What to add to the config afterwards.'),
});
export type Steps = z.infer<typeof Steps>;

/** How the console connects a chat platform. */
export interface Connector {
  isInstalled(): boolean;
  asksWorkspace(): boolean;
  /** Throws, with the fix, when the config does not allow it. */
  connect(workspace: string | undefined): Steps;
}
