import { systemClock } from '../../src/lib/clock.ts';
import { Halt } from '../../src/lib/errors/errors.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { connect, factsFor } from '../../src/loop/models.ts';
import { storedKey } from '../../src/model/credentials.ts';
import { probeModel, requireUsable } from '../../src/model/probe.ts';
import { InputBound } from '../../src/model/proxy/input-bound.ts';
import { ModelProxy } from '../../src/model/proxy/proxy.ts';
import { Server } from '../../src/model/server.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { meteredModel, meteredSession } from '../support/metered.js';
import { Anthropic, OpenAI, OpenRouter } from '../support/model/providers.js';
import { bash } from '../support/model/script.js';
import { apiError, ScriptedModel } from '../support/model/server.js';

const HEADER = 'anthropic-workspace-id';

/** A provider whose answers come from `answer`, with no network. */
function serverAt({ url }, key, answer) {
  const fetch = async (to, { headers }) => answer(new URL(to).pathname, new Headers(headers));
  return new Server(url, 'auto', storedKey(key, '`api-key`'), fetch);
}

function openRouter(key) {
  return serverAt(OpenRouter, key, (path, headers) => {
    if (path.endsWith('/models')) return Response.json(OpenRouter.models);
    return headers.get('authorization') === 'Bearer right'
      ? Response.json({ data: {} })
      : Response.json({ error: { code: 401, message: 'No such user.' } }, { status: 401 });
  });
}

test('a wrong OpenRouter key is found out, although its list of models is open', async () => {
  await expect(probeModel(openRouter('wrong'), OpenRouter.model)).rejects.toMatchObject({ reason: 'model_auth' });
  expect(await probeModel(openRouter('right'), OpenRouter.model)).toBeUndefined();
});

test.each([':nitro', ':floor', ':exacto', ':online:nitro'])(
  '%s names the listed model, at its price',
  async (suffix) => {
    const [server, name] = [openRouter('right'), OpenRouter.model + suffix];
    const { assumed, ratesAt } = await factsFor(server, resolveSettings({}), name, true);
    expect([await probeModel(server, name), assumed, ratesAt(1, 0).output]).toEqual([undefined, undefined, 15]);
  },
);

test("OpenRouter's suffix is not OpenAI's", async () => {
  const server = serverAt(OpenAI, 'key', () => Response.json({ data: [{ id: 'gpt-6.2-sol' }, { id: 'gpt-6-luna' }] }));
  await expect(probeModel(server, 'gpt-6.2-sol:nitro')).rejects.toMatchObject({ reason: 'model_unknown' });
});

test.each([401, 403])('a key that may not list models is not called refused, with the status %i', async (status) => {
  const refusing = (message) => serverAt(OpenAI, 'key', () => Response.json({ error: message }, { status }));
  expect(await probeModel(refusing('Missing scopes: api.model.read.'), 'm')).toContain('may not list models');
  await expect(probeModel(refusing('Incorrect API key'), 'm')).rejects.toMatchObject({ reason: 'model_auth' });
});

test.each([
  ['its list', () => Response.json({ error: 'Down.' }, { status: 503 }), 0],
  ['the call that settles a doubt', () => Response.json({ data: [] }), 1],
])('a model that is needed late stops no goal at its start with an outage of %s', async (_, answer, expected) => {
  let calls = 0;
  const call = async () => {
    calls++;
    throw new Halt('model_unavailable');
  };
  await requireUsable({ server: serverAt(OpenAI, 'key', answer), name: 'm', call }, new AbortController().signal);
  expect(calls).toBe(expected);
});

describe('a workspace', () => {
  const workspaceFrom = (inputs, workspace) =>
    connect({ settings: resolveSettings(inputs), login: { key: 'key', workspace }, clock: systemClock }).credentials
      .workspace;

  test('comes from the input, or else from the variable', () => {
    expect([
      workspaceFrom({ 'workspace-id': 'wrkspc_1' }, 'wrkspc_2'),
      workspaceFrom({}, 'wrkspc_2\n'),
      workspaceFrom({}, ''),
    ]).toEqual(['wrkspc_1', 'wrkspc_2', undefined]);
  });

  test.each(['a\r\nx-api-key: b', 'a, b', 'é'])('cannot be %j', (id) => {
    expect(() => workspaceFrom({ 'workspace-id': id })).toThrow('`workspace-id` must be');
    expect(() => workspaceFrom({}, id)).toThrow('`ANTHROPIC_WORKSPACE_ID` must be');
  });

  test('is asked for by name when Anthropic wants one', async () => {
    const refusal = apiError(400, 'invalid_request_error', `This key needs the ${HEADER} header.`);
    using scripted = await ScriptedModel.start(() => refusal, Anthropic);
    await expect((await meteredSession(scripted)).call()).rejects.toMatchObject({
      reason: 'model_auth',
      message: expect.stringContaining('`workspace-id`'),
    });
  });

  test("goes with an engine's call in place of the engine's own, and not to another provider", async () => {
    using scripted = await ScriptedModel.start(() => bash('ls'));
    const { model } = await meteredModel(scripted, { credentials: storedKey(scripted.key, '', 'wrkspc_1') });
    const options = { model, bound: new InputBound(), secrets: new Secrets([]), mayCall: () => true, onHalt() {} };
    const proxy = new ModelProxy(options);
    const origin = await proxy.open();
    for (const path of ['/v1/messages', '/v1/chat/completions']) {
      const body = JSON.stringify({ stream: true, messages: [{ role: 'user', content: 'Go.' }] });
      const headers = { 'x-api-key': proxy.key, [HEADER]: 'wrkspc_other' };
      await (await fetch(origin + path, { method: 'POST', headers, body })).text();
    }
    await proxy.close();
    expect(scripted.requests.map(({ headers }) => headers[HEADER])).toEqual(['wrkspc_1', undefined]);
  });
});
