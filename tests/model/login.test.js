import { federated } from '../../src/model/credentials.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { fetchFrom, meteredSession } from '../support/metered.js';
import { federate, IDS } from '../support/model/federation.js';
import { Anthropic, OpenAI } from '../support/model/providers.js';
import { bash } from '../support/model/script.js';
import { ScriptedModel } from '../support/model/server.js';

async function open(name, { ids = IDS[name], seconds } = {}) {
  const provider = { Anthropic, OpenAI }[name];
  const scripted = await ScriptedModel.start(() => bash('ls'), provider);
  const federation = federate(scripted, { seconds });
  const masked = new Set();
  const job = { idToken: federation.idToken, mask: (token) => masked.add(token) };
  const credentials = federated(ids, job, provider.url, fetchFrom(scripted.server));
  const session = await meteredSession(scripted, { credentials, isListed: false });
  return { ...session, scripted, federation, masked, [Symbol.dispose]: () => scripted.server.close() };
}

describe.each(Object.keys(IDS))("with the job's identity at %s", (name) => {
  test('one exchange serves many calls, and a token that is revoked is replaced', async () => {
    using rig = await open(name);
    await rig.call();
    await rig.call();
    rig.scripted.key = 'revoked';
    await rig.call();
    const [first, second] = rig.federation.tokens;
    const sent = rig.scripted.requests.map(({ headers }) => headers.authorization.slice('Bearer '.length));
    expect([sent, rig.scripted.violations]).toEqual([[first, first, first, second], []]);
    expect([...rig.masked]).toEqual([
      expect.stringContaining('identity'),
      first,
      expect.stringContaining('identity'),
      second,
    ]);
    expect(rig.goal.spent.tokens).toBe(rig.scripted.billed.tokens);
  });

  test('an exchange that is down is tried again, for free', async () => {
    using rig = await open(name);
    rig.federation.faults.push({ status: 500, body: {} });
    await rig.call();
    expect([rig.waits.length, rig.goal.spent.tokens]).toEqual([1, rig.scripted.billed.tokens]);
  });

  test('an identity that is refused stops the goal, for free', async () => {
    using rig = await open(name, { ids: { ...IDS[name], audience: 'someone-else' } });
    await expect(rig.call()).rejects.toMatchObject({
      reason: 'model_auth',
      message: expect.stringContaining('`oidc`'),
    });
    expect([rig.scripted.requests, rig.goal.spent.tokens]).toEqual([[], 0]);
  });
});

test('a token that is about to expire is not used again', async () => {
  using rig = await open('Anthropic', { seconds: 20 });
  await rig.call();
  await rig.call();
  expect(rig.scripted.requests.map(({ headers }) => [headers.authorization, headers['anthropic-beta']])).toEqual(
    [0, 1].map((number) => [`Bearer madeUp-access-token-${number}`, 'oauth-2025-04-20']),
  );
});

test('the ids are read from lines, and say which provider is meant', () => {
  const oidc =
    '# From the console\r\nfederation-rule-id: fdrl_1\r\n  organization-id = "org-1"\n\naudience: https://a.example/x';
  expect(resolveSettings({ oidc, model: 'next' })).toMatchObject({
    'base-url': 'https://api.anthropic.com/v1',
    oidc: { 'federation-rule-id': 'fdrl_1', 'organization-id': 'org-1', audience: 'https://a.example/x' },
  });
  expect(() => resolveSettings({ oidc })).toThrow('needs a `model`');
  for (const wrong of ['on', 'identity-provider-id: idp_1', `${oidc}\nidentity-provider-id: idp_1`])
    expect(() => resolveSettings({ oidc: wrong })).toThrow('`oidc` must be lines of `name: value`, with');
  expect(() => resolveSettings({}, 'oidc: x')).toThrow('can only be set as an input');
});

test('a Claude model goes to Anthropic unless another server is named', () => {
  const urls = [{}, { 'base-url': 'http://localhost:4000' }].map(
    (inputs) => resolveSettings({ model: 'claude-sonnet-5-5', ...inputs })['base-url'],
  );
  expect(urls).toEqual(['https://api.anthropic.com/v1', 'http://localhost:4000']);
});
