import { Command } from 'commander';
import { addRecordCommands } from '../record/commands.ts';
import { addAgentCommands } from './agents.ts';
import { addAutomationCommands } from './automations.ts';
import { addCredentialCommands } from './credentials.ts';
import { add, CONFIG } from './options.ts';
import { addRunCommands } from './runs.ts';
import { addSetUpCommands } from './set-up.ts';
import { addSystemCommands } from './system.ts';
import { addWorkflowCommands } from './workflows.ts';

// This folder declares the commands. What each does is in ../commands, and loads when it runs, which keeps --help quick.

export function createProgram(): Command {
  const program = new Command('onedoor')
    .description('AI co-workers behind one durable door')
    .showHelpAfterError('Add --help to see the usage.');
  addSetUpCommands(program);
  addSystemCommands(program);
  addRunCommands(program);
  addAgentCommands(program);
  addAutomationCommands(program);
  addWorkflowCommands(program);
  addCredentialCommands(program);
  addRecordCommands(program, add, CONFIG);
  return program;
}
