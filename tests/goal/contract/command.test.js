import { parseCommand } from '../../../src/goal/contract/command.ts';
import { afterPrefix } from '../../../src/goal/contract/invocation.ts';

test.each([
  ['/goal fix it', 'fix it'],
  ['\r\n\t /GOAL\r\nfix it\r\n', 'fix it'],
  ['\ufeff/Goal: fix it', 'fix it'],
  ['／goal修正', '修正'],
  ['/goal', ''],
  ['/goals', undefined],
  ['/goal/1', undefined],
  ['> /goal fix it', undefined],
  ['`/goal fix it`', undefined],
  ['Try /goal fix it', undefined],
])('what follows the command in %j is %j', (body, words) => {
  expect(afterPrefix(body, '/goal')).toBe(words);
});

test.each([
  ['', { kind: 'status' }],
  ['stop the retry test from flaking', { kind: 'objective', text: 'stop the retry test from flaking' }],
  ['pause the video when the tab is hidden', { kind: 'objective' }],
  ['check that inputs are validated', { kind: 'objective' }],
  ['set up ESLint', { kind: 'objective', text: 'set up ESLint' }],
  ['start the server on port 3000', { kind: 'objective' }],
  ['edit the README to mention caching', { kind: 'objective' }],
  ['follow the style guide in every file', { kind: 'objective' }],
  ['constructor should not throw', { kind: 'objective' }],
  ['Set Fix it', { kind: 'set', text: 'Fix it' }],
  ['start\nBudget: 3 turns', { kind: 'start', text: 'Budget: 3 turns' }],
  ['follow `docs/My plan.md`', { kind: 'follow', file: 'docs/My plan.md' }],
  ['follow .\\docs\\plan.md', { kind: 'follow', file: 'docs/plan.md' }],
  ['doctor --fix', { kind: 'doctor', fix: {} }],
  ['Doctor: fix it, please', { kind: 'doctor', fix: {} }],
  ['doctor fix $2', { kind: 'doctor', fix: { cost: 2 } }],
  ['doctor fix\nBudget: 500k tokens, 30m', { kind: 'doctor', fix: { tokens: 500_000, minutes: 30 } }],
  ['doctor fix the rota', { kind: 'objective' }],
  ['doctor fixtures are stale', { kind: 'objective' }],
  ['satus', { kind: 'unclear', suggestion: 'status' }],
])('with no goal, %j', (words, command) => {
  expect(parseCommand(words, false)).toMatchObject(command);
});

test.each([
  ['Pause please', { kind: 'pause' }],
  ['pause, I need to look at this first', { kind: 'pause' }],
  ['pause until I have looked', { kind: 'pause', text: 'pause until I have looked' }],
  ['puase', { kind: 'unclear', suggestion: 'pause' }],
  ['stop the retry test from flaking', { kind: 'objective', text: 'stop the retry test from flaking', verb: 'stop' }],
  ['reset the counter too', { kind: 'objective', text: 'reset the counter too' }],
  ['approve if the tests pass', { kind: 'objective', verb: 'approve' }],
  ['clear the cache on logout', { kind: 'objective', text: 'clear the cache on logout' }],
  ['set the timeout to 5 seconds', { kind: 'objective', text: 'set the timeout to 5 seconds' }],
  ['edit the README to match', { kind: 'objective', text: 'edit the README to match' }],
  ['set.add() throws on null', { kind: 'objective', text: 'set.add() throws on null' }],
  ['side effects in total() must go', { kind: 'objective' }],
  ['check that the total is rounded', { kind: 'objective' }],
  ['set: the total is rounded', { kind: 'set', text: 'the total is rounded' }],
  ['set fix the cart in checkout', { kind: 'set' }],
  ['set corrige le panier', { kind: 'set' }],
  ['set page size to 50', { kind: 'objective', command: { kind: 'set', text: 'page size to 50' } }],
  ['set Fix the cart', { kind: 'set', text: 'Fix the cart' }],
  ['stop, this is the wrong approach', { kind: 'pause', text: 'stop, this is the wrong approach' }],
  ['STOP! wrong file', { kind: 'pause' }],
  ['stop，方向错了', { kind: 'pause' }],
  ['cancel - we will do it by hand', { kind: 'pause' }],
  ['Cancel.', { kind: 'clear' }],
  ['stop now', { kind: 'clear' }],
  ['edit Fix both', { kind: 'edit', text: 'Fix both' }],
  ['resume', { kind: 'resume', grant: {}, hint: '' }],
  ['resume 5 turns, $3 try the cache', { kind: 'resume', grant: { turns: 5, cost: 3 }, hint: 'try the cache' }],
  ['resume 500k tokens', { grant: { tokens: 500_000 } }],
  ['RESUME 30m', { grant: { minutes: 30 } }],
  ['resume with 2 more turns', { grant: { turns: 2 } }],
  ['resume and use a Map', { grant: {}, hint: 'and use a Map' }],
])('with a goal running, %j', (words, command) => {
  expect(parseCommand(words, true)).toMatchObject(command);
});

test.each([
  ['resume\nBudget: $0.50', ''],
  ['resume\n\n### Budget\n\n$0.50', ''],
  ['resume\n- **Budget:** `$0.50`', ''],
  ['resume for another $0.50', ''],
  ['resume $5\nBudget: $0.50', ''],
  ['resume\nBudget: $0.50\nuse the cache', 'use the cache'],
  ['resume Budget: $0.50, use the cache', 'use the cache'],
  ['resume try the cache Budget: $0.50', 'try the cache'],
  ['resume try the cache --max-budget-usd 0.5', 'try the cache'],
  ['resume try the cache\nMax cost: $0.50', 'try the cache'],
  ['resume **$0.50**', ''],
  ['resume ($0.50)', ''],
  ['resume Budget: `$0.50`, use `Map`', 'use `Map`'],
  ['resume try it\nBudget: $0.50\nCheck: `npm test`', 'try it\nCheck: `npm test`'],
])('%j grants 50 cents, with the hint %j', (words, hint) => {
  expect(parseCommand(words, true)).toEqual({ kind: 'resume', grant: { cost: 0.5 }, hint });
});

test.each([
  'thanks',
  'yes',
  'LGTM',
  '👍',
  'please stop',
  'abort',
  'stop doing that',
  'status of the tests?',
  'approve, but rename it first',
  '1. Round down. 2. No.',
])('%j is no exact command, so it is an objective with every word', (text) => {
  for (const hasGoal of [true, false]) expect(parseCommand(text, hasGoal)).toMatchObject({ kind: 'objective', text });
});

test.each(['but only spend $0.50', 'try it\n$0.50', 'try it, just 2 more turns', 'The budget is $0.50!'])(
  'the prose %j is a hint, and no grant',
  (hint) => {
    expect(parseCommand(`resume ${hint}`, true)).toMatchObject({ grant: {}, hint: expect.stringContaining(hint) });
  },
);

test('an amount in a hint grants nothing, and a resume with only a limit starts no goal', () => {
  const hint = 'make the poller stop after 5 minutes, and set the fee to $5\n\n> Budget: $900';
  expect(parseCommand(`resume ${hint}`, true)).toEqual({ kind: 'resume', grant: {}, hint });
  expect(parseCommand('resume\nBudget: $0.50', false).kind).toBe('resume');
});

test.each(['resume 500k', 'resume 5', 'resume $.50', 'resume\nBudget: small', 'resume €3', 'resume 0 turns'])(
  'the grant in %j is refused, not guessed',
  (words) => {
    expect(() => parseCommand(words, true)).toThrow(/not understood|above zero/);
  },
);

test.each([
  ['review', false, { kind: 'review', text: '' }],
  ['review this PR', true, { kind: 'review', text: '' }],
  ['Review again!', true, { kind: 'review', text: '' }],
  ['review the error handling, and check the limits', true, { kind: 'review' }],
  ['review --max-cost 1', true, { kind: 'review', text: '--max-cost 1' }],
  ['review: parse, then merge', true, { kind: 'review', text: 'parse, then merge' }],
  ['review the parser, sort and merge', true, { kind: 'review', text: 'the parser, sort and merge' }],
  ['review it. Then please fix what you find', true, { kind: 'review' }],
  ['review the error handling', false, { kind: 'objective', text: 'review the error handling' }],
  ['reveiw', true, { kind: 'unclear', suggestion: 'review' }],
])('%j, on a pull request: %s', (words, isOnPull, command) => {
  expect(parseCommand(words, false, isOnPull)).toMatchObject(command);
});
