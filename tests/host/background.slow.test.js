import { readIssue } from '../../src/entry/cli/issue.ts';
import { isKept } from '../../src/goal/state/images/thread-images.ts';
import { InputError } from '../../src/lib/errors/errors.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { cart, LEAN } from '../support/cart-world.js';
import { bystander, DESIGN, DISCUSSION_READ, discuss, expectDiscussion, openReport } from '../support/discussion.js';
import { endRun } from '../support/end-run.js';
import { upload } from '../support/github/attachments.js';
import { people } from '../support/github/hub.js';
import { bugReport, fix } from '../support/green.js';
import { bash, call, complete, roles, write } from '../support/model/script.js';
import { png, widthsIn } from '../support/png.js';
import { githubVariables } from '../support/runner.js';
import { sharedRun } from '../support/shared-run.js';
import { Terminal } from '../support/terminal.js';

/** Unless a test has its own script, the worker changes nothing, so there is no branch and no pull request. */
const openLeanReport = ({ inputs, ...options } = {}) =>
  openReport({
    files: cart,
    script: roles([complete()]),
    speed: 4,
    ...options,
    inputs: { ...LEAN, checks: '', sandbox: 'off', ...inputs },
  });

/** What the worker and the verifier were first given. */
const openings = ({ model }) => ['worker', 'verifier'].map((role) => model.requestsBy(role)[0].text);

describe('after the label,', () => {
  const labelled = sharedRun(async () => {
    const script = roles([complete()]);
    const refusal = {
      error: { status: 400, body: { error: { message: 'This model does not support image input.' } } },
    };
    const world = await openLeanReport({
      script: (request) => (request.images.length > 0 ? refusal : script(request)),
    });
    world.describe(bugReport.body, world.image(1));
    discuss(world);
    return { world, job: await world.run(world.hub.label(1, 'goal')) };
  });

  test("both models get the issue and its writers' and author's comments", async () => {
    const { world } = await labelled();
    openings(world).forEach(expectDiscussion);
    expect(world.card).toContain(`**Read as background:** ${DISCUSSION_READ}`);
  });

  test('a model that takes no images is told, and the card says so', async () => {
    const { world, job } = await labelled();
    expect(job.outputs.status).toBe('complete');
    for (const role of ['worker', 'verifier'])
      expect(world.model.requestsBy(role).at(-1).text).toContain('An image was left out');
    expect(world.card).toContain('⚠️ An image was left out');
  });
});

test('a long thread is cut to a share of the window, and a crowd costs a bounded number of requests', async () => {
  using world = await openLeanReport({
    files: { ...cart, '.github/goal.yml': 'context-window: 16000' },
  });
  for (let index = 0; index < 150; index++) {
    world.hub.addComment(1, `Remark ${index}. ${'words '.repeat(100)}`, people.stranger);
    world.hub.addComment(1, '+1', { login: `passer-by-${index}`, id: 1000 + index, type: 'User' });
  }
  world.hub.addComment(1, `${DESIGN}\n${'A line of a log\n'.repeat(4000)}The end.`, people.maintainer);
  expect((await world.say('/goal fix this')).outputs.status).toBe('complete');
  for (const text of openings(world)) {
    for (const part of [bugReport.body, DESIGN, 'The end.', 'Remark 149.', 'The thread is long'])
      expect(text).toContain(part);
    expect(text).not.toContain('Remark 100.');
    expect(text.slice(text.indexOf('<thread'), text.indexOf('</thread>')).length).toBeLessThan(7000);
  }
  expect(world.card).toMatch(
    /150 comments were left out: only writers and the author are read. The thread is long, so 14\d posts were cut/,
  );
  expect(world.hub.requests.filter(({ name }) => name.includes('permission')).length).toBeLessThanOrEqual(102);
});

describe('in a terminal', () => {
  const LEFT_OUT = '2 comments were left out: only writers and the author are read.';

  test('`run fix this --issue` reads the same', async () => {
    using world = await openLeanReport();
    discuss(world);
    using terminal = await Terminal.create({ files: cart, script: roles([complete()]) });
    terminal.git('remote', 'add', 'origin', 'git@example.com:example/shop.git');
    const env = { GITHUB_API_URL: githubVariables(world.hub).GITHUB_API_URL, GITHUB_TOKEN: world.hub.token };
    const { exitCode, stdout } = await terminal.run(['run', 'fix', 'this', '--issue', '#1', '--sandbox', 'off'], {
      env,
    });
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining(LEFT_OUT)]);
    openings(terminal).forEach(expectDiscussion);
    expect(world.hub.requests.filter(({ isWrite }) => isWrite)).toEqual([]);
  });

  test('`--issue` alone reads the same and brings the images, and `resume` needs no token', async () => {
    using world = await openLeanReport();
    world.describe(bugReport.body, world.image(1));
    discuss(world);
    using terminal = await Terminal.create({ files: cart, script: roles([endRun, complete()]) });
    const env = { ...githubVariables(world.hub), GITHUB_TOKEN: world.hub.token };
    expect((await terminal.run(['run', '--issue', '1', '--sandbox', 'off'], { env })).stdout).toContain(LEFT_OUT);
    const { exitCode, stdout } = await terminal.run(['resume']);
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining('1 image was read.')]);
    openings(terminal).forEach(expectDiscussion);
    expect(terminal.model.requests.map(widthsIn)).toEqual([[1], [1], [1]]);
    const hasTool = ({ tools }) => JSON.stringify(tools).includes('"github"');
    expect(terminal.model.requests.map(hasTool)).toEqual([true, false, false]);
    expect(world.hub.requests.filter(({ isWrite }) => isWrite)).toEqual([]);
  });

  test('a missing token is named before anything is spent', async () => {
    using world = await openLeanReport();
    using terminal = await Terminal.create({ files: cart });
    const ran = await terminal.run(['run', '--issue', '1'], { env: githubVariables(world.hub) });
    expect(ran).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('needs a token') });
    expect(terminal.model.requests).toEqual([]);
  });

  test.each([
    ['1', 'needs an `origin` on github.com', () => ({})],
    ['one', 'not `one`', githubVariables],
    ['9', 'would not show example/shop#9', githubVariables],
  ])('`--issue %s` is refused as an input, with %j', async (issue, message, variablesOf) => {
    using world = await openLeanReport();
    const project = { flags: { issue }, repository: { originUrl: async () => 'git@example.com:example/shop.git' } };
    const { env } = process;
    process.env = { ...variablesOf(world.hub), GITHUB_TOKEN: world.hub.token };
    const refusal = await readIssue(project, resolveSettings({})).catch((error) => error);
    process.env = env;
    expect(refusal).toBeInstanceOf(InputError);
    expect(refusal.message).toContain(message);
  });
});

describe('in a goal with images, and in its review after the thread has gone,', () => {
  const story = sharedRun(async () => {
    const script = roles([fix, complete(), write('more.txt', 'x'), complete()]);
    const world = await openLeanReport({ script });
    const { hub, image, model } = world;
    const shown = () => ({
      widths: [world.seenBy('worker'), world.seenBy('verifier')],
      texts: openings(world),
      card: world.card,
      title: world.pull.title,
      downloads: world.downloads(),
    });
    world.describe(bugReport.body, 'It looks like this:', image(1), `<!-- ${image(90)} -->`, `\`${image(91)}\``);
    discuss(world);
    hub.addComment(1, `![HIDDEN](${upload(hub, png(2))})`, people.stranger);
    hub.addComment(1, image(92), bystander);
    hub.addComment(1, image(96, { padding: 3_700_000 }), people.stranger);
    hub.addComment(1, `See ![it][shot]\n\n[shot]: ${upload(hub, png(3))}\n-- \n${image(93)}`, people.maintainer);
    const edited = hub.addComment(1, 'Soon', people.stranger);
    const command = hub.comment(1, `/goal fix this ![](${hub.server.url}/none.png)\n\n${image(4)}`);
    hub.editComment(edited, image(94));
    hub.addComment(1, image(95), people.stranger);
    world.model.readings = [{ intent: 'work', bare: true }];
    const first = { ...(await world.run(command)), ...shown() };

    hub.uploads.clear();
    hub.comments = hub.comments.filter(({ user }) => user === hub.identity);
    hub.issues.get(1).body = 'Gone.';
    const lost = world.goal().images.findLast(isKept);
    world.git.push('refs/goals/1', { [`image-${lost.id}`]: null });
    model.requests.length = 0;
    const comments = [{ path: 'src/cart.js', body: `And here ${image(6)}` }];
    hub.review(world.pull.number, 'CHANGES_REQUESTED', { body: image(97), user: bystander });
    const review = hub.review(world.pull.number, 'CHANGES_REQUESTED', { body: image(5), comments });
    return { world, first, later: { ...(await world.run(review)), ...shown() } };
  });

  test('both models see the images of the posts that they may read, and no others', async () => {
    const { widths, texts, log, downloads, card, title } = (await story()).first;
    expect(widths).toEqual([
      [4, 1, 3, 2],
      [4, 1, 3, 2],
    ]);
    const [text] = texts;
    const [, label] = /It looks like this:\n\n(\[image \w{8}\])/.exec(text);
    expect(text).toContain(`${label} by stranger is attached as number 2.`);
    expect(text + log).not.toMatch(/HIDDEN|jwt=/);
    expect(downloads.map(({ token }) => token)).toEqual(Array(5).fill(undefined));
    expect(card).toContain('4 images were read.');
    expect(text).toMatch(/\[image \w{8}\] by stranger is left out: over 3.5 MB/);
    expect(title).toBe(bugReport.title);
  });

  test('the later run has the stored discussion', async () => {
    const { first, later } = await story();
    expect(later.outputs.status).toBe('complete');
    [...first.texts, ...later.texts].forEach(expectDiscussion);
  });

  test("the later run has the review's images and the stored ones, and does without one that is lost", async () => {
    const { widths, card } = (await story()).later;
    expect(widths).toEqual([
      [5, 6, 4, 1, 3],
      [5, 6, 4, 1, 3],
    ]);
    expect(card).toMatch(/5 images were read\..* 1 image was left out: not available from GitHub/);
  });
});

test('ten images are kept, and a later comment brings its own in place of the last', async () => {
  const steer = () => world.hub.addComment(1, `Like this: ${world.image(50)}`, people.maintainer) && bash('true');
  using world = await openLeanReport({ script: roles([steer, complete()]) });
  const widths = Array.from({ length: 12 }, (_, index) => index + 1);
  world.describe(...widths.map((width) => world.image(width)));
  await world.say('/goal count quantities');
  expect(world.seenBy('worker')).toEqual([...widths.slice(0, 10), 50]);
  expect(world.seenBy('verifier')).toEqual([50, ...widths.slice(0, 9)]);
  expect(world.downloads()).toHaveLength(11);
  expect(world.card).toContain('10 images were read. 3 images were left out: past the limit of 10 images and 8 MB.');
});

test('the drafter gets the discussion and the images too', async () => {
  using world = await openLeanReport({ script: () => call('propose', { outcome: 'The cart looks like the image.' }) });
  discuss(world);
  expect((await world.say(`/goal draft like ${world.image(1)}`)).outputs.reason).toBe('draft_ready');
  expectDiscussion(world.model.requests[0].text);
  expect(world.seenBy('drafter')).toEqual([1]);
});

test('with an outside engine only the verifier sees them, and the card says so', async () => {
  const command = 'echo x > new.txt; echo "<promise>COMPLETE</promise>"';
  using world = await openLeanReport({ inputs: { engine: 'command', 'engine-command': command } });
  world.describe(world.image(1));
  await world.say('/goal add a file');
  expect(world.seenBy('verifier')).toEqual([1]);
  expect(world.card).toContain('1 image was read, for the verifier only: an outside engine gets no images.');
});
