import { readFileSync } from 'node:fs';
import { chromiumProgram, launchChromium, storefront } from '../support/storefront.js';
import { threadPage } from '../support/thread-page.js';
import { World } from '../support/world.js';

const withBrowser = chromiumProgram || process.env.CI ? test : test.skip;

withBrowser('a covered button is proven fixed in a browser, and the pull request shows both pictures', async () => {
  using world = await World.create({ ...storefront(), inputs: { checks: 'node --test', setup: 'none' } });
  const { outputs } = await world.say('/goal fix this');
  expect(outputs.reason).toBe('proven');
  expect(world.pull.body).toContain('| `click Pay` | `the banner is in the way` | `Thank you` | Yes |');
  expect(world.git.git('diff', '--name-only', `main...${world.pull.branch}`)).toBe('public/style.css');

  const [asked, shown] = world.model.requests.filter(({ role }) => role === 'verifier');
  expect(asked.text).toContain('$GOAL_EVIDENCE');
  expect(new Set(shown.images).size).toBe(2);

  const links = [...world.pull.body.matchAll(/!\[\w+\]\((.+?)\)/g)].map(([, url]) => url);
  const served = links.map(async (url) => Buffer.from(await (await fetch(url)).arrayBuffer()).toString('base64'));
  expect(await Promise.all(served)).toEqual(shown.images);

  await using browser = await launchChromium();
  const page = await browser.newPage();
  for (const html of [threadPage([world.pull]), readFileSync(outputs.transcript, 'utf8')]) {
    await page.setContent(html);
    const images = await page.$$eval('img', (all) =>
      all.map((image) => ({ width: image.naturalWidth, isOpen: !image.closest('details'), x: image.x, y: image.y })),
    );
    expect(images).toMatchObject([0, 1].map(() => ({ width: 360, isOpen: true, y: images[0].y })));
    expect(images[1].x).toBeGreaterThan(images[0].x);
  }
});
