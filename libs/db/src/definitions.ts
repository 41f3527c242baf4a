import type { AgentRow, Definition } from '@onedoor/contracts';
import type { Database } from './database.ts';
import { findRow } from './find-row.ts';

/** An agent's own definition, or its type's, as it is now. */
export async function definitionOfAgent(db: Database, agent: AgentRow): Promise<Definition | undefined> {
  const type = agent.agentType === undefined ? undefined : await findRow(db, 'types', agent.agentType);
  return findRow(db, 'definitions', type?.definition ?? agent.definition ?? '');
}
