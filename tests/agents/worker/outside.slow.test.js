import { example } from '../../support/example.js';
import { roles } from '../../support/model/script.js';
import { Terminal } from '../../support/terminal.js';

const DONE = "echo '<promise>COMPLETE</promise>'";
const run = (terminal, command, ...flags) =>
  terminal.json([
    'run',
    'Add done.txt',
    '--engine',
    'command',
    '--engine-command',
    command,
    '--checks',
    'test -e done.txt',
    '--setup',
    'none',
    ...flags,
  ]);

/** An agent that calls the model for ever, and asks for another model and no cap. */
const agent = `
const messages = [{ role: 'system', content: 'Work.' }];
for (;;) {
  messages.push({ role: 'user', content: JSON.stringify(process.env.OPENAI_API_KEY).split('').join(' ') + ' more'.repeat(500) });
  const body = JSON.stringify({ model: 'gpt-6.3-astra', messages, stream: true });
  const headers = { authorization: 'Bearer ' + process.env.OPENAI_API_KEY };
  await Promise.all([1, 2, 3].map(async () => (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', headers, body })).text()));
}`;

describe('any program can be the engine', () => {
  let terminal, result;
  beforeAll(async () => {
    terminal = await Terminal.create({ script: roles([]) });
    const command = `cat > done.txt; echo $NO_PROXY > direct.txt; echo '<commit>feat: add done.txt</commit>'; ${DONE}`;
    result = await run(terminal, command);
  });
  afterAll(() => terminal[Symbol.dispose]());

  test('it gets the prompt on standard input, and reports say that it was not metered', async () => {
    expect([result.status, terminal.git('show', `${result.branch}:done.txt`)]).toEqual([
      'complete',
      expect.stringContaining('# Goal\nAdd done.txt'),
    ]);
    expect((await terminal.run(['status'])).stdout).toContain('only turns and minutes cap it');
  });

  test('it reaches loopback past any HTTP proxy, and its tagged words are the commit message', () => {
    expect(terminal.git('show', `${result.branch}:direct.txt`)).toContain('127.0.0.1');
    expect(terminal.git('log', '-1', '--format=%s', result.branch)).toBe('feat: add done.txt');
  });
});

test('a marker with no work behind it completes nothing', async () => {
  using terminal = await Terminal.create({ script: roles([]) });
  expect(await run(terminal, DONE, '--sandbox', 'off')).toMatchObject({
    status: 'paused',
    reason: 'stalled',
    turns: 3,
  });
});

test('an engine that crashes or hangs loses no work', async () => {
  using terminal = await Terminal.create({ files: { ...example, '.github/goal.yml': 'check-minutes: 0.03' } });
  const { branch, events } = await run(
    terminal,
    'if [ -e one ]; then touch two; sleep 600; else touch one; kill -9 $$; fi',
    '--max-turns',
    '2',
  );
  expect(terminal.git('diff', '--name-only', 'main', branch)).toBe('one\ntwo');
  expect(events.flatMap(({ turn }) => turn?.notes ?? [])).toEqual([
    expect.stringContaining('The engine failed'),
    expect.stringContaining('without a model call'),
  ]);
});

test('through the proxy the budget is a wall, even for calls made at once, and the key and the model are not its to choose', async () => {
  using terminal = await Terminal.create({
    files: { 'agent.mjs': agent },
    script: () => ({ text: 'Hm.', thinking: 900, cacheMiss: true }),
  });
  const result = await run(terminal, 'touch begun; node agent.mjs', '--max-tokens', '25000');
  const { billed, requests, key } = terminal.model;
  expect(result).toMatchObject({ status: 'budget_limited', reason: 'max_tokens', tokens: billed.tokens });
  expect(billed.tokens).toBeGreaterThan(12_000);
  expect(billed.tokens).toBeLessThanOrEqual(25_000);
  expect(new Set(requests.map(({ body }) => body.model))).toEqual(new Set(['gpt-6.2-sol']));
  expect(requests[0].text.replaceAll(' ', '')).toMatch(/"goalkeeper-/);
  expect(requests[0].text.replaceAll(' ', '')).not.toContain(key);
  expect(terminal.git('diff', '--name-only', 'main', result.branch)).toBe('begun');
});

test('an engine that is not installed is reported with the step that installs it, at no cost', async () => {
  using terminal = await Terminal.create();
  expect(
    await terminal.json(['run', 'Fix it', '--engine', 'qwen', '--checks', 'true', '--setup', 'none']),
  ).toMatchObject({
    reason: 'engine_not_installed',
    detail: expect.stringContaining('`npm install -g @qwen-code/qwen-code@'),
    turns: 0,
  });
});
