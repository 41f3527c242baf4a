import { readFile } from 'node:fs/promises';
import { defineTool, z } from 'onedoor/agent';

export default defineTool({
  name: 'deploy_status',
  description: 'The state of the latest deploy: running, green or red.',
  inputSchema: z.object({}),
  // A check has nobody to ask for approval, so it can use only such tools.
  readOnly: true,
  execute: async () => (await readFile(new URL('deploy.txt', import.meta.url), 'utf8')).trim(),
});
