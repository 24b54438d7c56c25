import { loginFor } from '../../src/entry/cli/project.ts';
import { systemClock } from '../../src/lib/clock.ts';
import { runtimeAs } from '../../src/loop/model-roles.ts';
import { connect } from '../../src/loop/models.ts';
import { resolveSettings } from '../../src/settings/settings.ts';

const [OPENAI, ANTHROPIC] = ['https://api.openai.com/v1', 'https://api.anthropic.com/v1'];
const [GATEWAY, OTHER] = ['https://gateway.example/v1', 'https://other.example/v1'];
const CLAUDE = { 'stronger-model': 'claude-next' };
const OIDC = 'federation-rule-id: fdrl_1\norganization-id: org-1';

function inJob(role, inputs, file) {
  const keyIn = (name) => ({ key: inputs[name], keyName: `\`${name}\`` });
  const login = { ...keyIn('api-key'), keyFor: (other) => keyIn(`${other}-api-key`), job: {} };
  return runtimeAs(role, { settings: resolveSettings(inputs, file), login, clock: systemClock });
}

const routeOf = ({ settings, login }) => [settings['base-url'], login.key];

test.each([
  ['stronger', { 'stronger-model': 'gpt-7' }, OPENAI, 'first'],
  ['stronger', CLAUDE, ANTHROPIC, undefined],
  ['stronger', { ...CLAUDE, 'stronger-api-key': 'second' }, ANTHROPIC, 'second'],
  ['stronger', { ...CLAUDE, 'base-url': GATEWAY }, GATEWAY, 'first'],
  ['stronger', { ...CLAUDE, 'base-url': GATEWAY, 'stronger-base-url': `${GATEWAY}/` }, `${GATEWAY}/`, 'first'],
  ['stronger', { ...CLAUDE, 'base-url': GATEWAY, 'stronger-base-url': OTHER }, OTHER, undefined],
  ['verifier', { model: 'claude-next', 'verifier-model': 'gpt-7' }, OPENAI, undefined],
  ['verifier', { ...CLAUDE, 'stronger-api-key': 'second' }, ANTHROPIC, 'second'],
  ['verifier', { ...CLAUDE, 'stronger-api-key': 'second', 'verifier-model': 'claude-small' }, ANTHROPIC, 'second'],
  ['verifier', { ...CLAUDE, 'stronger-api-key': 'second', 'verifier-model': 'gpt-7' }, OPENAI, 'first'],
  ['verifier', { 'verifier-api-key': 'third', 'verifier-base-url': OTHER }, OPENAI, 'first'],
])('the %s of %j is at %s with the key %s', (role, inputs, url, key) => {
  expect(routeOf(inJob(role, { 'api-key': 'first', ...inputs }))).toEqual([url, key]);
});

test.each([{ ...CLAUDE, 'base-url': GATEWAY }, { 'stronger-model': 'gemini-9' }])(
  'a key is not sent to a server that had to be guessed, as with %j',
  (inputs) => {
    expect(() => inJob('stronger', { ...inputs, 'stronger-api-key': 'second' })).toThrow('needs `stronger-base-url`');
  },
);

test.each(['stronger-base-url', 'stronger-api-key', 'verifier-base-url', 'verifier-oidc'])(
  'goal.yml cannot set %s',
  (key) => {
    expect(() => resolveSettings({}, `${key}: ${OTHER}`)).toThrow('can only be set as an input');
  },
);

test("the first server's login and limits hold only on that server", () => {
  const first = { model: 'claude-small', api: 'messages', oidc: OIDC, 'workspace-id': 'w1', 'tool-calls': 'text' };
  const file = 'context-window: 8000\nreasoning-effort: low\nstronger-reasoning-effort: high';
  expect(inJob('stronger', { ...first, ...CLAUDE }, file).settings).toMatchObject({
    ...first,
    model: 'claude-next',
    oidc: { 'organization-id': 'org-1' },
    'context-window': 8000,
    'reasoning-effort': 'high',
  });
  const elsewhere = inJob('verifier', { ...first, 'verifier-model': 'gpt-7' }, file);
  expect(elsewhere.settings).toMatchObject({
    api: 'auto',
    oidc: undefined,
    'workspace-id': undefined,
    'tool-calls': 'native',
    'context-window': undefined,
    'reasoning-effort': undefined,
  });
  expect(() => connect(elsewhere)).toThrow('The `verifier-api-key` input is empty');
});

test("a role logs in with the job's identity beside the first model's key", () => {
  const inputs = { 'api-key': 'first', ...CLAUDE, 'stronger-oidc': OIDC };
  expect(connect(inJob('stronger', inputs)).credentials.name).toBe('`stronger-oidc`');
  expect(() => connect(inJob('stronger', { ...inputs, 'stronger-api-key': 'second' }))).toThrow(
    'Both `stronger-api-key` and `stronger-oidc`',
  );
});

test.each([
  [CLAUDE, {}, ANTHROPIC, 'anthropic'],
  [CLAUDE, { STRONGER_API_KEY: 'own' }, ANTHROPIC, 'own'],
  [{ 'stronger-model': 'gpt-7' }, {}, OPENAI, 'openai'],
  [{ model: 'claude-next', 'stronger-model': 'gpt-7' }, {}, OPENAI, 'openai'],
  [{ model: 'claude-next', 'stronger-model': 'gpt-7' }, { OPENAI_BASE_URL: GATEWAY }, OPENAI, undefined],
  [{ 'base-url': GATEWAY, 'stronger-model': 'gpt-7', 'stronger-base-url': OPENAI }, {}, OPENAI, undefined],
  [{ ...CLAUDE, 'stronger-base-url': OTHER }, {}, OTHER, undefined],
])('in a terminal, %j with %j reaches %s with the key %s', (flags, variables, url, key) => {
  const settings = resolveSettings(flags);
  const login = loginFor(settings, { OPENAI_API_KEY: 'openai', ANTHROPIC_API_KEY: 'anthropic', ...variables });
  expect(routeOf(runtimeAs('stronger', { settings, login }))).toEqual([url, key]);
});
