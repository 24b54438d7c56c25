import { Conversation } from '../../src/model/conversation.ts';
import { meteredModel } from '../support/metered.js';
import { inOrder } from '../support/model/script.js';
import { apiError, ScriptedModel } from '../support/model/server.js';

let scripted;
afterEach(() => scripted?.server.close());

const png = (base64) => ({ mediaType: 'image/png', base64 });
const TWO_CALLS = {
  calls: [
    ['read', { path: 'a.png' }],
    ['read', { path: 'b.png' }],
  ],
};

async function session(script, images, options) {
  scripted = await ScriptedModel.start(script);
  const metered = await meteredModel(scripted, options);
  const conversation = new Conversation('Work.', [{ name: 'read', description: '', parameters: {} }]);
  conversation.restart('Look.', images);
  const call = async () => {
    const { calls } = await metered.model.call(conversation, 'verifier', new AbortController().signal);
    conversation.messages.push(
      ...calls.map(({ id }, index) => ({ role: 'tool', callId: id, text: 'An image.', images: [png(`BBB${index}`)] })),
    );
  };
  return { ...metered, call };
}

describe.each(['chat', 'responses', 'messages'])('through the %s API', (api) => {
  test("the images of a message and of a reply's results are sent in order", async () => {
    const { call, cautions } = await session(inOrder([TWO_CALLS]), [png('AAAA')], { api });
    await call();
    await call();
    const { images, items } = scripted.requests[1];
    expect([images, scripted.violations, cautions]).toEqual([['AAAA', 'BBB0', 'BBB1'], [], []]);
    expect(items.filter((item) => item.images?.length).map(({ role }) => role)).toEqual(
      api === 'chat' ? ['user', 'user'] : ['user', 'tool', 'tool'],
    );
  });

  test('an image counts by its tokens, whatever its bytes', async () => {
    const large = await session(inOrder([{ text: 'Seen.' }]), [png('A'.repeat(2e6))], {
      api,
      limits: { tokens: 9000 },
    });
    await large.call();
    expect(large.goal.spent.tokens).toBe(scripted.billed.tokens);
    scripted.server.close();
    const small = await session(inOrder([{ text: 'Seen.' }]), [png('AAAA')], { api, limits: { tokens: 4000 } });
    await expect(small.call()).rejects.toMatchObject({ reason: 'max_tokens' });
    expect(scripted.requests).toEqual([]);
  });

  test.each([
    [apiError(400, 'invalid_request_error', 'Invalid content type. image_url is only supported by certain models.'), 3],
    [apiError(404, 404, 'No endpoints found that support image input'), 3],
    [apiError(400, 'invalid_image', 'Could not process it.'), 4],
  ])('after the refusal %j, the model and the card are told that an image was left out', async (refusal, requests) => {
    const { call, cautions } = await session(({ images }) => (images.length > 0 ? refusal : TWO_CALLS), [png('AAAA')], {
      api,
    });
    await call();
    await call();
    expect(scripted.requests).toHaveLength(requests);
    expect(scripted.requests.at(-1).text.match(/An image was left out/g)).toHaveLength(3);
    expect(cautions[0]).toBe('An image was left out, because `gpt-6.2-sol` did not take it. The model was told.');
  });

  test('a refusal that has another cause is not blamed on the image', async () => {
    const { call, cautions } = await session(() => apiError(400, 'bad', 'Bad effort.'), [png('AAAA')], { api });
    await expect(call()).rejects.toMatchObject({ reason: 'model_rejected' });
    expect([scripted.requests.length, cautions]).toEqual([2, []]);
  });
});
