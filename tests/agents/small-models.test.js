import * as z from 'zod';
import { Agent } from '../../src/agents/agent.ts';
import { defineTool, ToolError } from '../../src/agents/tool.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { meteredModel } from '../support/metered.js';
import { inOrder } from '../support/model/script.js';
import { ScriptedModel } from '../support/model/server.js';

let scripted;
afterEach(() => scripted.server.close());

const open = (path) => ({ calls: [['open', { path }]] });
const END = { calls: [['end', {}]] };
const MISWRITTEN = { text: "Action:\n{'name': 'open', 'arguments': {'path': 'here'}}\n\nThis reads it." };

async function play(replies, options) {
  scripted = await ScriptedModel.start(inOrder(replies));
  const { model } = await meteredModel(scripted, { name: 'home-made', writesCallsAsText: true, ...options });
  const opened = [];
  const events = [];
  const tool = defineTool('open', '', z.object({ path: z.string() }), ({ path }) => {
    if (path !== 'here') throw new ToolError('No such file.');
    opened.push(path);
    return 'Its text';
  });
  const agent = new Agent({
    model,
    role: 'worker',
    system: 'Work.',
    tools: [tool],
    conclusion: defineTool('end', '', z.object({}), () => true),
    opening: () => 'Go.',
    secrets: new Secrets([]),
    onEvent: (event) => events.push(event),
  });
  const { kind } = await agent.run(40, new AbortController().signal);
  return { kind, opened, events, model, told: scripted.requests.map(({ last }) => last) };
}

test('a miswritten call never runs, and the model is told how to write it', async () => {
  const written = { text: '<tool_call>{"name": "open", "arguments": {"path": "here"}}</tool_call>' };
  expect(await play([MISWRITTEN, written, END])).toMatchObject({
    kind: 'concluded',
    opened: ['here'],
    told: [
      'Go.',
      expect.stringContaining('<tool_call>{"name": "open", "arguments": {"path": "..."}}</tool_call>'),
      expect.stringMatching(/^Result of open:\nIts text\n.*<tool_call>/s),
    ],
  });
});

test('by default a call that comes back as text is still read, and the model keeps the usual output cap', async () => {
  const written = { text: '<tool_call>{"name": "open", "arguments": {"path": "here"}}</tool_call>' };
  expect(await play([written, END], { writesCallsAsText: false })).toMatchObject({
    kind: 'concluded',
    opened: ['here'],
  });
  expect(scripted.requests[0].body).toMatchObject({ max_tokens: 32_000, tools: expect.any(Array) });
  expect(scripted.requests[0].text).not.toContain('<tool_call>');
});

test('three miswritten calls in a row end the turn', async () => {
  expect(await play([MISWRITTEN, MISWRITTEN, MISWRITTEN, END])).toMatchObject({ kind: 'malformed', opened: [] });
});

test.each([
  ['by default, a listed model', [MISWRITTEN], { name: 'gpt-6.2-sol', writesCallsAsText: false }],
  ['by default, an unlisted model', [MISWRITTEN], { writesCallsAsText: false }],
  ['by default, the Responses API', [MISWRITTEN], { api: 'responses', writesCallsAsText: false }],
  ['a model whose calls the server parses', [open('here'), MISWRITTEN], {}],
])('%s is never taught to write calls as text', async (_, replies, options) => {
  const { kind, model, told } = await play([...replies, END], options);
  expect([kind, model.needsToolsAsText]).toEqual(['answered', false]);
  expect(told.join()).not.toContain('<tool_call>');
});

test('what an agent does reaches its sink in order', async () => {
  const { events } = await play([{ text: 'Looking.', ...open('there') }, END], { writesCallsAsText: false });
  expect(events.slice(0, 3)).toMatchObject([
    { type: 'reply', text: 'Looking.' },
    { type: 'call', name: 'open', arguments: '{"path":"there"}' },
    { type: 'result', name: 'open', text: expect.stringContaining('No such file.'), isError: true },
  ]);
});

test('a round of refused calls ends the turn at the third refusal of one', async () => {
  const round = [open('a'), open('here'), open('b')];
  const { kind, told } = await play([...round, ...round, ...round, END]);
  expect([kind, told.length]).toEqual(['repeated', 7]);
});
