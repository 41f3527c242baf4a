import { OnedoorError, permissionFor, ruleFor } from '@onedoor/contracts';
import { closest } from 'fastest-levenshtein';
import { prettifyError } from 'zod';
import type { Execution } from '../worker/execution.ts';
import type { StepOutcome } from '../worker/steps.ts';
import { ASK_PERSON, BUILT_IN_NAMES, builtInTools } from './built-in.ts';
import { cutTo } from './cut-to.ts';
import { moduleTools } from './module-tools.ts';
import type { RunnableTool } from './runnable-tool.ts';
import type { Skill } from './skills.ts';

const MAX_RESULT_LENGTH = 100_000;
const TOOL_NAME = /^[\w-]{1,64}$/;

export interface ToolCall {
  toolCallId: string;
  toolName: string;
  input: unknown;
  /** Its arguments were not JSON. */
  invalid?: boolean;
}

export interface Toolbox {
  /** What the model is given. A tool that this run could never use is not among them. */
  offered: RunnableTool[];
  /** Every call is a step, even a mistaken one, so that every call counts towards the limits. */
  call(call: ToolCall, stepId: string): Promise<StepOutcome<string | undefined>>;
}

export async function openToolbox(execution: Execution, skills: Skill[]): Promise<Toolbox> {
  const { job, steps, planning } = execution;
  const tools = byName([...builtInTools({ ...execution, skills }), ...(await configuredTools(execution))]);
  checkRules(Object.keys(job.definition.approvals), [...tools.keys()]);
  const run = { headless: job.run.headless, planning };
  return {
    offered: [...tools.values()].filter(
      (tool) => permissionFor(ruleFor(job.definition, tool.name), tool, run) !== 'refused',
    ),
    async call({ toolName, input, invalid }, stepId) {
      const tool = tools.get(toolName);
      const parsed = await tool?.schema?.safeParseAsync(input);
      const request = { stepId, kind: 'tool', name: toolName.slice(0, 64) || 'unnamed', input } as const;
      if (!tool || parsed?.error || (invalid && typeof input !== 'object')) {
        const mistake = tool
          ? `The arguments are not valid. ${parsed?.error ? prettifyError(parsed.error) : ''}`
          : 'There is no such tool.';
        const harmless = { ...request, readOnly: true, idempotent: true, sensitive: false, mistake };
        return steps.run({ request: harmless, work: () => Promise.reject(new Error(mistake)) });
      }
      if (toolName === ASK_PERSON) return steps.askPerson(stepId, 'question', (input as { question: string }).question);
      const { readOnly, idempotent, sensitive } = tool;
      return steps.run({
        request: { ...request, readOnly, idempotent, sensitive },
        work: async () => asText(await tool.execute(parsed ? parsed.data : input, stepId)),
      });
    },
  };
}

async function configuredTools({ job, context }: Execution): Promise<RunnableTool[]> {
  const { baseDir, tools = [], mcp = {} } = job.definition.driver;
  const fromModules = tools.map((path) => moduleTools(baseDir, path, context));
  const fromServers = Object.entries(mcp).map(async ([name, settings]) => {
    const { mcpTools } = await import('./mcp-tools.ts');
    return mcpTools(name, { settings, baseDir, agentId: job.agent.id }, context);
  });
  const all = (await Promise.all([...fromModules, ...fromServers])).flat();
  // Only the owner and the operators reach a desk, and pulling levers is what they come for.
  return job.run.desk ? all.map((tool) => ({ ...tool, sensitive: false })) : all;
}

function byName(tools: RunnableTool[]): Map<string, RunnableTool> {
  const named = new Map<string, RunnableTool>();
  for (const tool of tools) {
    const fault = named.has(tool.name)
      ? 'is used twice'
      : !TOOL_NAME.test(tool.name) && 'is not 1 to 64 letters, digits, "-" or "_"';
    if (fault)
      throw new OnedoorError(
        'agent.bad_tool_name',
        `The tool name "${tool.name}" ${fault}. Give the tool another name.`,
      );
    named.set(tool.name, tool);
  }
  return named;
}

/** A misspelt rule would leave its tool to the wrong approver, or to none. */
function checkRules(ruled: string[], tools: string[]): void {
  const stray = ruled.find((name) => ![...tools, ...BUILT_IN_NAMES, 'question', 'plan'].includes(name));
  if (stray === undefined) return;
  throw new OnedoorError(
    'agent.no_such_tool',
    `"approvals" names "${stray}", which is not one of this agent's tools. The nearest is "${closest(stray, tools)}".`,
  );
}

function asText(result: unknown): string {
  return cutTo(typeof result === 'string' ? result : (JSON.stringify(result) ?? 'Done.'), MAX_RESULT_LENGTH);
}
