import * as z from 'zod';
import { ask } from '../../src/agents/ask.ts';
import { defineTool, ToolError } from '../../src/agents/tool.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { meteredModel } from '../support/metered.js';
import { call, inOrder } from '../support/model/script.js';
import { ScriptedModel } from '../support/model/server.js';

const PROSE = { text: 'Perhaps seven.' };
const REMINDER = 'Call pick now, and no other tool.';
const pick = (number) => call('pick', { number });

async function play(replies, { window, ...options } = {}) {
  const scripted = await ScriptedModel.start(inOrder(replies));
  const answer = await ask({
    model: (await meteredModel(scripted, { window })).model,
    role: 'worker',
    system: 'Pick.',
    sections: ['An odd number.'],
    tools: [defineTool('look', '', z.object({}), () => 'Nothing here.')],
    result: defineTool('pick', '', z.object({ number: z.number() }), ({ number }) => {
      if (number % 2 === 0) throw new ToolError('That is even.');
      return number;
    }),
    mostCalls: 5,
    secrets: new Secrets([]),
    signal: new AbortController().signal,
    ...options,
  }).finally(scripted.server.close);
  return { answer, told: scripted.requests.map(({ last }) => last) };
}

test.each([
  ['a refused answer is tried again', [pick(2), pick(7)], {}, { result: 7 }, ['Error: That is even.']],
  ['prose gets a reminder', [PROSE, pick(7)], {}, { result: 7 }, [REMINDER]],
  ['the last words stand in after two reminders', [PROSE, PROSE, PROSE], {}, PROSE, [REMINDER, REMINDER]],
  ['reminders can be turned off', [PROSE], { reminders: 0 }, PROSE, []],
  ['prose may be accepted', [PROSE], { acceptsProse: true }, PROSE, []],
  [
    'the limit on calls brings one reminder',
    [call('look', {}), PROSE],
    { mostCalls: 1, acceptsProse: true },
    PROSE,
    [REMINDER],
  ],
])('%s', async (_, replies, options, answer, later) => {
  expect(await play(replies, options)).toEqual({ answer, told: ['An odd number.', ...later] });
});

test("sections are fitted to the model's window, and strings stay whole", async () => {
  const sections = [{ heading: '# Log', text: 'line\n'.repeat(20_000) }, 'An odd number.'];
  const { told } = await play([pick(7)], { sections, window: 8000 });
  expect(told[0]).toMatch(/^# Log\nline\n.*characters left out.*\n\nAn odd number\.$/s);
  expect(told[0].length).toBeLessThan(16_000);
});
