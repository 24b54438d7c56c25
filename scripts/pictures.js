// Makes docs/proof.png and docs/card.png from whole runs, on the stand-in for GitHub and with a scripted model.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provideBubblewrap } from '../tests/support/bubblewrap.js';
import { bugReport, fix, green, reproduce } from '../tests/support/green.js';
import { call, complete, roles } from '../tests/support/model/script.js';
import { launchChromium, storefront } from '../tests/support/storefront.js';
import { threadPage } from '../tests/support/thread-page.js';
import { World } from '../tests/support/world.js';

const COMPARISON = `node -e "import('./src/cart.js').then(({ total }) => console.log(total([{ price: 40, quantity: 2 }])))"`;
const verifier = [
  call('compare', { command: COMPARISON }),
  call('verdict', { decision: 'accept', reason: 'It holds.' }),
];
const firstGoal = { files: green, issue: bugReport, script: roles([reproduce, fix, complete()], verifier) };

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-pictures-')));
process.env.TEST_FOLDER = folder;
const lack = await provideBubblewrap(join(folder, 'bubblewrap'));
if (lack) throw new Error(lack);

/** Saves a post of the goal, down to the first folded section. */
async function capture(path, options, postOf) {
  using world = await World.create({
    ...options,
    speed: 1,
    ownProcess: true,
    inputs: { sandbox: 'on', 'mutation-minutes': '' },
  });
  const { outputs } = await world.say('/goal fix this');
  if (outputs.reason !== 'proven') throw new Error(`The goal ended as ${outputs.reason}.\n${world.lastComment}`);
  await using browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 640, height: 480 }, deviceScaleFactor: 1.5 });
  const post = postOf(world);
  await page.setContent(threadPage([{ ...post, body: post.body.split('<details>')[0] }]));
  await page.locator('section').screenshot({ path });
}

try {
  await Promise.all([
    capture('docs/proof.png', storefront(), (world) => world.pull),
    capture('docs/card.png', firstGoal, (world) => ({ user: world.hub.identity, body: world.card })),
  ]);
} finally {
  rmSync(folder, { recursive: true, force: true });
}
