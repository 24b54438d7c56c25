import { readFileSync } from 'node:fs';
import { example, fixQuantity } from '../../support/example.js';
import { bash, carryOn, complete, roles, write } from '../../support/model/script.js';
import { chromiumProgram, launchChromium } from '../../support/storefront.js';
import { World } from '../../support/world.js';

const SECRET = 'madeUp-secret-0123456789';
const MARKUP =
  '</pre></details><script>document.title="ran"</script><img src="http://127.0.0.1:9/x.png"><b id="planted">';

const withBrowser = chromiumProgram || process.env.CI ? test : test.skip;

withBrowser('on a phone, in light and dark, the page says why the goal stopped and keeps text as text', async () => {
  const worker = [
    { ...bash(`seq 3000; echo '${MARKUP}' $TOKEN; printf 'x%.0s' {1..500}`), text: MARKUP },
    write('<i>.txt', `${MARKUP} ${SECRET}`),
    fixQuantity,
    carryOn(),
    complete(`Done. ${MARKUP} ${SECRET}`),
  ];
  using world = await World.create({
    files: { ...example, '.github/goal.yml': 'env: [TOKEN]' },
    script: roles(worker),
    inputs: { checks: 'node --test', 'max-turns': '2' },
  });
  const { outputs } = await world.say(`/goal Fix the cart \`${MARKUP}\``, { env: { TOKEN: SECRET } });
  expect(readFileSync(outputs.transcript, 'utf8')).not.toContain(SECRET);

  const browser = await launchChromium();
  try {
    const page = await browser.newPage({ viewport: { width: 390, height: 800 } });
    const requests = [];
    page.on('request', (request) => requests.push(request.url()));
    await page.goto(`file://${outputs.transcript}`);
    expect(await page.locator('header').innerText()).toMatch(
      /Out of turns[^]*node --test still fails[^]*\/goal resume[^]*2 of 2 turns/,
    );
    expect([requests.length, await page.locator('script, img, i, #planted').count()]).toEqual([1, 0]);

    const call = page.locator('details', { hasText: 'seq 3000' });
    expect(await call.locator('pre').last().isVisible()).toBe(false);
    await call.locator('summary').click();
    expect(await call.locator('pre').last().innerText()).toContain(`${MARKUP} ***`);
    expect(await page.locator('ins').allTextContents()).toContainEqual(expect.stringContaining('item.quantity'));

    await page.evaluate("document.querySelectorAll('details').forEach((part) => (part.open = true))");
    await page.locator('nav a', { hasText: 'Turn 2' }).click();
    expect(
      await page.evaluate('[document.querySelector(":target h2").innerText, document.documentElement.scrollWidth]'),
    ).toEqual([expect.stringContaining('Turn 2'), 390]);

    const colours = [];
    for (const colorScheme of ['light', 'dark']) {
      await page.emulateMedia({ colorScheme });
      colours.push(await page.evaluate('getComputedStyle(document.body).backgroundColor'));
    }
    expect(colours.join()).toBe('rgb(255, 255, 255),rgb(13, 17, 23)');
  } finally {
    await browser.close();
  }
});
