import * as fc from 'fast-check';
import * as z from 'zod';
import { Agent } from '../../src/agents/agent.ts';
import { defineTool } from '../../src/agents/tool.ts';
import { readTool } from '../../src/agents/tools/read.ts';
import { readImage } from '../../src/goal/state/images/image-file.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { meteredModel } from '../support/metered.js';
import { call, inOrder, read } from '../support/model/script.js';
import { ScriptedModel } from '../support/model/server.js';
import { png, widthsIn } from '../support/png.js';
import { forAll } from '../support/property.js';

const done = call('done', {});
const shot = (width) => ({ label: `[image ${width}]`, by: 'someone', image: readImage(png(width)).image });

/** An agent whose `read` finds a PNG as wide as the path says. */
async function run(replies, { screenshots = [], padding, ...options } = {}) {
  const script = inOrder(replies);
  const scripted = await ScriptedModel.start((request) =>
    request.last.startsWith('Your context is about') ? { text: 'Notes.' } : script(request),
  );
  const { model, goal, cautions } = await meteredModel(scripted, options);
  const agent = new Agent({
    model,
    role: 'worker',
    system: 'Work.',
    opening: () => 'The goal.',
    secrets: new Secrets([]),
    tools: [readTool({ readFile: async (path) => png(Number(path), { padding }) })],
    conclusion: defineTool('done', 'End.', z.object({}), () => true),
    images: { load: async () => screenshots, caution: (text) => cautions.push(text) },
  });
  const ending = await agent.run(40, new AbortController().signal).finally(scripted.server.close);
  expect([ending.kind, scripted.violations]).toEqual(['concluded', []]);
  return { requests: scripted.requests, cautions, goal };
}

test.each(['chat', 'responses'])(
  'over %s, `read` shows an image, and a new screenshot only adds to the context',
  async (api) => {
    const screenshots = [shot(1)];
    const comment = () => screenshots.unshift(shot(2)) && read('3');
    const { requests } = await run([comment, read('4'), done], { api, screenshots });
    expect(requests.map(widthsIn)).toEqual([[1], [1, 3, 2], [1, 3, 2, 4]]);
    expect(requests[1].text).toContain('[image/png, 3 by 1 pixels]');
    expect(requests[1].last).toContain('[image 2] by someone is attached as number 1.');
    expect(requests[2].text.startsWith(requests[1].text)).toBe(true);
  },
);

test.each([
  ['budget', { limits: { tokens: 50_000 } }, 2],
  ['window', { window: 8000 }, 2],
])('with a small %s, the images that do not fit are left out, and both sides are told', async (_, options, fitting) => {
  const screenshots = [1, 2, 3, 4, 5, 6].map(shot);
  const { requests, cautions } = await run([done], { screenshots, ...options });
  expect(requests[0].images).toHaveLength(fitting);
  expect(requests[0].text).toContain('[image 6] by someone is left out: too little of the budget or the context');
  expect(cautions).toEqual([expect.stringContaining('The worker was not shown every image')]);
});

test('a result says so when its image does not fit', async () => {
  const { requests } = await run([read('3'), done], { limits: { tokens: 12_000 } });
  expect([requests[1].images, requests[1].last]).toEqual([[], expect.stringContaining('Only 0 of 1 images')]);
});

test.each([
  ['many', 22, 0, 20],
  ['large', 5, 3_500_000, 5],
])('%s images start a new context, which has the screenshots again', async (_, reads, padding, most) => {
  const replies = Array.from({ length: reads }, (_, index) => read(`${index + 2}`));
  const { requests } = await run([...replies, done], { screenshots: [shot(1)], padding });
  expect(Math.max(...requests.map(({ images }) => images.length))).toBe(most);
  expect(requests.at(-1).text).toContain('Notes.');
  expect([widthsIn(requests.at(-1))[0], widthsIn(requests.at(-1)).at(-1)]).toEqual([1, reads + 1]);
});

test.each([
  [png(8001), 'over 8,000 pixels a side. Make a smaller copy'],
  [png(1, { padding: 3_700_000 }), 'over 3.5 MB'],
  [png(1).subarray(0, 18), 'is binary'],
])('an image that no model takes is refused with the reason (%#)', async (bytes, why) => {
  await expect(readTool({ readFile: async () => bytes }).run('{"path":"a.png"}', { limit: 1000 })).rejects.toThrow(why);
});

test('no damaged header makes the reader throw', () => {
  const starts = [
    '89504e470d0a1a0a',
    'ffd8ff',
    '474946383961',
    '524946460000000057454250565038',
    '0000001c6674797061766966',
    '000000186674797068656963',
  ];
  return forAll([fc.constantFrom(...starts), fc.uint8Array({ maxLength: 60 })], (start, rest) => {
    const file = readImage(Buffer.concat([Buffer.from(start, 'hex'), rest]));
    expect(file.image?.mediaType ?? file).toMatch(/^(?:image\/(?:png|jpeg|gif|webp)|format|size)$/);
  });
});
