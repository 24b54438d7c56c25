import { upload } from '../support/github/attachments.js';
import { people } from '../support/github/hub.js';
import { fix, green } from '../support/green.js';
import { listen, send } from '../support/http.js';
import { accept, blocked, call, complete, roles, write } from '../support/model/script.js';
import { png, widthsIn } from '../support/png.js';
import { githubVariables } from '../support/runner.js';
import { Terminal } from '../support/terminal.js';
import { World } from '../support/world.js';

const bystander = { login: 'bystander', id: 104, type: 'User' };

/** `image(n)` uploads a PNG that is n pixels wide, and returns the tag that GitHub writes for it. */
async function open({ script = roles([fix, complete()]), inputs } = {}) {
  const issue = { user: people.stranger };
  const world = await World.create({ files: green, issue, script, inputs: { checks: 'true', ...inputs } });
  const { hub, model } = world;
  return Object.assign(world, {
    image: (width, options) => `<img width="640" height="480" alt="Image" src="${upload(hub, png(width, options))}" />`,
    describe: (...lines) => Object.assign(hub.issues.get(1), { body: lines.join('\r\n\r\n') }),
    seenBy: (role) => widthsIn(model.requestsBy(role).at(-1)),
    downloads: () => hub.requests.filter(({ name }) => name === 'upload'),
  });
}

test('both models see the images of the posts that they may read, and no others', async () => {
  using world = await open();
  const { hub, image } = world;
  world.describe('It looks like this:', image(1), `<!-- ${image(90)} -->`, `\`${image(91)}\``);
  hub.addComment(1, `![HIDDEN](${upload(hub, png(2))})`, people.stranger);
  hub.addComment(1, image(92), bystander);
  hub.addComment(1, `See ![it][shot]\n\n[shot]: ${upload(hub, png(3))}\n-- \n${image(93)}`, people.maintainer);
  const edited = hub.addComment(1, 'Soon', people.stranger);
  const command = hub.comment(1, `/goal count quantities\n\n${image(4)}`);
  hub.editComment(edited, image(94));
  hub.addComment(1, image(95), people.stranger);
  const { log } = await world.run(command);

  expect([world.seenBy('worker'), world.seenBy('verifier')]).toEqual([
    [4, 1, 3, 2],
    [4, 1, 3, 2],
  ]);
  const { text } = world.model.requestsBy('worker')[0];
  const [, label] = /It looks like this:\n\n(\[image \w{8}\])/.exec(text);
  expect(text).toContain(`${label} by stranger is attached as number 2.`);
  expect(text + log).not.toMatch(/HIDDEN|jwt=/);
  expect(world.downloads().map(({ token }) => token)).toEqual([undefined, undefined, undefined, undefined]);
  expect(world.card).toContain('4 images were read.');
});

test('only uploads are fetched, only from GitHub, and the card and the model are told of the rest', async () => {
  const asked = [];
  const other = await listen((request, response) => asked.push(request) && send(response, { body: png(90) }));
  using world = await open();
  const { hub, image } = world;
  const [moved, flaky] = [upload(hub, png(91)), upload(hub, png(1))];
  hub.rewriteImage = (url) => (url.includes(moved.slice(-36)) ? url.replace(hub.server.url, other.url) : url);
  hub.interfere = ({ id }) =>
    id === flaky.slice(-36) &&
    !world
      .downloads()
      .slice(0, -1)
      .some((one) => one.id === id)
      ? { status: 502 }
      : undefined;
  world.describe(
    `![](${other.url}/shot.png) ![](${upload(hub, png(92)).replace(hub.server.url, other.url)}) ![](${moved})`,
    image(93).replace('640', '1'),
    image(94, { padding: 3_700_000 }),
    `![](${upload(hub, Buffer.from('<svg/>'))}) ![](${flaky}) ![](${flaky})`,
  );
  await world.say('/goal count quantities').finally(other.close);
  expect([asked, world.seenBy('worker')]).toEqual([[], [1]]);
  expect(world.card).toContain(
    '1 image was read. 2 images were left out: not attached on GitHub. 1 image was left out: not available from GitHub. 1 image was left out: shown too small for a reader to see. 1 image was left out: over 3.5 MB, or over 8,000 pixels a side. 1 image was left out: not a PNG',
  );
  expect(world.model.requestsBy('worker')[0].text).toMatch(/\[image \w{8}\] by stranger is left out: over 3.5 MB/);
});

test('ten images are kept, and a later comment brings its own in place of the last', async () => {
  const steer = () => world.hub.addComment(1, `Like this: ${world.image(50)}`, people.maintainer) && fix;
  using world = await open({ script: roles([steer, complete()]) });
  const widths = Array.from({ length: 12 }, (_, index) => index + 1);
  world.describe(...widths.map((width) => world.image(width)));
  await world.say('/goal count quantities');
  expect(world.seenBy('worker')).toEqual([...widths.slice(0, 10), 50]);
  expect(world.seenBy('verifier')).toEqual([50, ...widths.slice(0, 9)]);
  expect(world.downloads()).toHaveLength(11);
  expect(world.card).toContain('10 images were read. 3 images were left out: past the limit of 10 images and 8 MB.');
});

test("a later run has the stored images, and those of a writer's review", async () => {
  using world = await open({
    script: roles([fix, complete(), write('more.txt', 'x'), complete('R1: done. R2: done.')]),
  });
  const { hub, image } = world;
  world.describe(image(1));
  await world.say(`/goal fix this ![](${hub.server.url}/none.png)`);
  expect(world.pull.title).toBe('The cart total is wrong');
  hub.uploads.clear();
  const comments = [{ path: 'src/cart.js', body: `And here ${image(3)}` }];
  hub.review(world.pull.number, 'CHANGES_REQUESTED', { body: image(90), user: bystander });
  await world.run(hub.review(world.pull.number, 'CHANGES_REQUESTED', { body: image(2), comments }));
  expect([world.seenBy('worker'), world.seenBy('verifier')]).toEqual([
    [2, 3, 1],
    [2, 3, 1],
  ]);
});

test('a goal still opens and saves after an image was taken out of its state', async () => {
  using world = await open({ script: roles([blocked('Which?'), fix, complete()]) });
  await world.say(`/goal make it look like ${world.image(1)}`);
  world.git.push('refs/goals/1', { [`image-${world.goal().images[0].id}`]: null });
  expect((await world.say('/goal resume')).outputs.status).toBe('complete');
  expect([world.seenBy('worker'), world.card]).toEqual([[], expect.stringContaining('1 image was left out')]);
});

test('an edit drops the images that its text and the thread no longer have', async () => {
  using world = await open({ script: roles([blocked('Which?')], [accept()]) });
  world.describe(world.image(1));
  await world.say(`/goal make it look like ${world.image(2)}`);
  await world.say(`/goal resume like ${world.image(3)}`);
  await world.say(`/goal edit make it look like ${world.image(4)}`);
  expect(world.seenBy('worker')).toEqual([4, 1, 3]);
});

test('the drafter sees them too', async () => {
  using world = await open({ script: () => call('propose', { outcome: 'The cart looks like the image.' }) });
  await world.say(`/goal draft like ${world.image(1)}`);
  expect([world.goal().stop.reason, world.seenBy('drafter')]).toEqual(['draft_ready', [1]]);
});

test('a model that takes no images is told, and the card says so', async () => {
  const script = roles([fix, complete()]);
  const refusal = { error: { status: 400, body: { error: { message: 'This model does not support image input.' } } } };
  using world = await open({ script: (request) => (request.images.length > 0 ? refusal : script(request)) });
  world.describe(world.image(1));
  expect((await world.say('/goal count quantities')).outputs.status).toBe('complete');
  for (const role of ['worker', 'verifier'])
    expect(world.model.requestsBy(role).at(-1).text).toContain('An image was left out');
  expect(world.card).toContain('⚠️ An image was left out');
});

test('with an outside engine only the verifier sees them, and the card says so', async () => {
  const command = 'echo x > new.txt; echo "<promise>COMPLETE</promise>"';
  using world = await open({ inputs: { engine: 'command', 'engine-command': command } });
  world.describe(world.image(1));
  await world.say('/goal add a file');
  expect(world.seenBy('verifier')).toEqual([1]);
  expect(world.card).toContain('1 image was read, for the verifier only: an outside engine gets no images.');
});

test('in a terminal, `--issue` brings them, and `resume` needs no token', async () => {
  using world = await open();
  world.describe(world.image(1));
  using terminal = await Terminal.create({ files: green, script: roles([blocked('Which?'), fix, complete()]) });
  const env = { ...githubVariables(world.hub), GITHUB_TOKEN: world.hub.token };
  await terminal.run(['run', '--issue', '1', '--checks', 'true'], { env });
  const { stdout } = await terminal.run(['resume']);
  expect(terminal.model.requests.map(widthsIn)).toEqual([[1], [1], [1], [1], [1]]);
  expect(stdout).toContain('1 image was read.');
});
