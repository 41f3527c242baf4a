import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { loadConfig } from '../load-config.ts';
import { evaluate } from './evaluate.ts';

const dir = mkdtempSync(join(tmpdir(), 'onedoor-workflows-'));
afterAll(() => rmSync(dir, { recursive: true }));

function load(steps, more = {}) {
  const owner = 'ann@example.com';
  const workflows = { flow: { owner, trigger: { message: { mention: true } }, steps, ...more } };
  writeFileSync(join(dir, 'onedoor.yaml'), stringify({ agents: { atlas: { owner, module: './a.mjs' } }, workflows }));
  return loadConfig({ file: join(dir, 'onedoor.yaml'), runsAgents: false }).definitions.workflows.flow;
}
const ask = { id: 'ask', agent: { agent: 'atlas', message: 'Go' } };
const post = (text) => ({ post: { to: 'origin', text } });

test.each([
  [
    [post('{{ ["ask"].output.response }}'), ask],
    /:\d+: workflows.flow.steps.0.post.text refers to "ask", which is not a step/,
  ],
  [[ask, post('{{ ["ask"].output.respnse }}')], /Did you mean "response"/],
  [[ask, post('{{ ["ask"].output.artifacts[0].link }}')], /"link", which ask.output.artifacts.0 does not have/],
  [[ask, post('{{ ask.response }}')], /Did you mean "output"/],
  [
    [{ route: [{ if: 'true', steps: [ask] }, { steps: [post('{{ ask.output.error }}')] }] }],
    /not a step that comes before/,
  ],
  [[{ filter: 'trigger.output.txt contains "a"' }], /Did you mean "text"/],
  [[{ filter: '{{ trigger.output.text }}' }], /no braces/],
  [[{ filter: 'trigger.output.text = "a"' }], /operator that Liquid lacks/],
  [[{ filter: 'trigger.output.text "a"' }], /is not a condition/],
  [[{ filter: 'trigger.output.text contains' }], /is not a condition/],
  [[post('{{ trigger.output.text | shout }}')], /not valid Liquid.*shout/],
  [[post('{% include "onedoor.yaml" %}')], /not valid Liquid/],
  [[ask, ask], /steps.1.id is "ask", which is taken/],
  [[{ ...ask, filter: 'true' }], /exactly one of/],
  [[{ agent: { agent: 'nobody', message: 'Go' } }], /not under "agents"/],
  [[{ route: [{ steps: [] }, { if: 'true' }] }], /must be the last branch/],
  [[{ post: { text: 'a' } }], /post.to (needs a destination|is missing)/],
])('a mistake is refused when the config loads: %j', (steps, message) => {
  expect(() => load(steps)).toThrow(message);
});

test('a trigger or an owner that cannot work is refused too', () => {
  expect(() => load([ask], { owner: 'bob@example.com' })).toThrow(/bob@example.com may not run/);
  expect(() => load([post('a')], { trigger: { schedule: { every: '1h' } } })).toThrow(/has no thread/);
  expect(() => load([ask], { trigger: { message: {} } })).toThrow(/would take every message/);
});

test.each([
  ['["trigger"].output.mentioned', true],
  ['not trigger.output.mentioned or trigger.output.text contains "a = (b)"', false],
  ["trigger.output.files.size >= 1 and trigger.output['text'] != blank", true],
])('the condition %s is %s', (filter, passed) => {
  const trigger = { mentioned: true, text: 'x', files: ['f'] };
  expect(evaluate(load([{ filter }]).steps[0], { trigger, path: [] }).output).toEqual({ passed });
});

test("a person's words are escaped in a post and not in a task, and an agent's answer stays Markdown", () => {
  const trigger = { text: '# <!here> *a* snake_case https://example.com/a_b_ {{ ask }}' };
  const path = [{ stepId: 'ask', kind: 'agent', output: { response: '**Yes**', tool_calls: [{ name: 't' }] } }];
  const template =
    '{{ trigger.output.text }} {{ ask.output.response }} {% for call in ask.output.tool_calls %}{{ call }}{% endfor %}';
  const [, task, posted] = load([ask, { agent: { agent: 'atlas', message: template } }, post(template)]).steps;
  expect(evaluate(task, { trigger, path }).input.message).toBe(`${trigger.text} **Yes** {"name":"t"}`);
  expect(evaluate(posted, { trigger, path }).input.text).toBe(
    '\\# \\<!here\\> \\*a\\* snake_case https://example.com/a_b_ {{ ask }} **Yes** {"name":"t"}',
  );
});

test('NO_REPLY is neither posted nor put to an approver', () => {
  const path = [{ stepId: 'ask', kind: 'agent', output: { response: 'NO_REPLY' } }];
  const text = '{{ ask.output.response }}';
  const [, ...steps] = load([ask, post(text), { approval: { text } }]).steps;
  expect(steps.map((step) => evaluate(step, { path }))).toMatchObject([
    { output: { posted: false } },
    { filtered: true },
  ]);
});

test('a template may name a room, but not a person', () => {
  const [step] = load([{ post: { to: { slack: '{{ ["trigger"].output.text }}' }, text: 'Hi' } }]).steps;
  const roomFor = (text) => evaluate(step, { trigger: { text }, path: [] }).input.to[0].room;
  expect([roomFor('C1'), roomFor('Support')]).toEqual(['C1', '#support']);
  expect(() => roomFor('mailto:bob@example.com')).toThrow(/a room's id/);
});
