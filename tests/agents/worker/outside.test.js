import { commandEngine, engines } from '../../../src/agents/worker/engines.ts';
import { OutsideWorker, proposalIn } from '../../../src/agents/worker/outside.ts';
import { Secrets } from '../../../src/lib/text/secrets.ts';
import { simpleCommands } from '../../../src/lib/text/shell.ts';
import { aGoal } from '../../support/goals.js';
import { meteredModel } from '../../support/metered.js';
import { apiError, ScriptedModel } from '../../support/model/server.js';
import { openWorkspace } from '../../support/workspace.js';

/** An agent that calls the model for ever, three calls at a time. */
const agent = `
const body = JSON.stringify({ messages: [{ role: 'user', content: 'Work.' }], stream: true });
const headers = { authorization: 'Bearer ' + process.env.OPENAI_API_KEY };
const call = async () => (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body })).text();
for (;;) await Promise.all([1, 2, 3].map(call));`;

test('a quota error stops an engine at once', async () => {
  const scripted = await ScriptedModel.start(() => apiError(429, 'insufficient_quota', 'No credit.'));
  const { workspace, commit } = await openWorkspace();
  const worker = await OutsideWorker.open(commandEngine('node agent.mjs'), {
    model: (await meteredModel(scripted)).model,
    checkout: await workspace.openCheckout(commit({ 'agent.mjs': agent }), 'goal/1'),
    surroundings: { layout: [], conventions: { guides: [], subjects: [] } },
    commandSeconds: 600,
    secrets: new Secrets([]),
    onEvent: () => {},
  });
  const { signal } = new AbortController();
  const { halt } = await worker
    .takeTurn({
      goal: () => aGoal(),
      fresh: true,
      prompt: { task: 'Fix it', sections: [] },
      mailbox: async () => undefined,
      signal,
    })
    .finally(scripted.server.close);
  expect([halt.reason, scripted.requests.length]).toEqual(['quota', 1]);
});

test.each([
  ['codex', (model) => ['-m', model, '-'], 'exec resume --last --json'],
  ['claude', (model) => ['--model', model, '--continue'], 'claude -p --bare'],
  ['qwen', (model) => ['--model', model, '--continue'], 'qwen --auth-type openai'],
])("the command of %s resumes, and has the model's name as one word", (name, ending, opening) => {
  const model = "it's; $(a name)";
  const command = engines[name].command({ origin: 'http://127.0.0.1:1', key: 'key', model, resume: true });
  const { words } = simpleCommands(command).at(-1);
  expect([words.slice(-3), words.join(' ')]).toEqual([ending(model), expect.stringContaining(opening)]);
});

test.each([
  ['Done.\r\n<promise>COMPLETE</promise>\r\n', 'complete'],
  ['It is fixed already.\n<promise>ANSWERED</promise>', 'answered'],
  ['Stuck. <promise>blocked</promise>', 'blocked'],
  ['I will say <promise>COMPLETE</promise> when I am done.', 'continue'],
  ['The marker is `<promise>COMPLETE</promise>`', 'continue'],
])('%j proposes %s', (words, proposal) => {
  expect(proposalIn(words).proposal).toBe(proposal);
});

test('tags give the replies, rules, assumptions and contests, and leave the summary', () => {
  const words = `Renamed it.
<reply request="R1" outcome="done">Renamed.

Everywhere.</reply>
<rule request="R1">Use full
words.</rule>
<reply outcome='Rejected' request='r2, r3'>It is public.</reply>
<assumption>Prices are in cents.</assumption>
<contest finding="F1">That input cannot occur.</contest>
<promise>COMPLETE</promise>`;
  expect(proposalIn(words)).toEqual({
    proposal: 'complete',
    summary: 'Renamed it.',
    replies: [
      { request: 'R1', outcome: 'done', text: 'Renamed.\n\nEverywhere.', rule: 'Use full words.' },
      { request: 'R2', outcome: 'answered', text: 'It is public.' },
      { request: 'R3', outcome: 'answered', text: 'It is public.' },
    ],
    assumptions: ['Prices are in cents.'],
    contests: [{ finding: 'F1', reason: 'That input cannot occur.' }],
  });
});
