// A small application whose button lies under a banner, with the replies that fix it.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { people } from './github/hub.js';
import { call, edit, roles } from './model/script.js';
import { readFiles } from './scratch.js';

const FIND_CHROMIUM = 'command -v chromium || command -v chromium-browser || command -v google-chrome || true';
export const chromiumProgram = String(execFileSync('sh', ['-c', FIND_CHROMIUM])).trim();

export function launchChromium() {
  return createRequire(import.meta.url)('playwright-core').chromium.launch({ executablePath: chromiumProgram });
}

/** A click on a covered button is tried for ten seconds, so the script looks first. */
const COMPARISON = `node server.js & set -e
browser open http://localhost:5173
browser resize 360 240
browser screenshot "$GOAL_EVIDENCE/cart.png"
top=$(browser eval 'document.elementFromPoint(pay.offsetLeft + 20, pay.offsetTop + 20).outerHTML')
[[ $top == *button* ]] || { echo 'click Pay => the banner is in the way'; exit 1; }
browser click '#pay' >/dev/null
browser expect 'Thank you'
echo 'click Pay => Thank you'`;

/** The options of a `World`. */
export const storefront = () => ({
  files: readFiles(fileURLToPath(new URL('../fixtures/storefront', import.meta.url))),
  issue: { title: 'I cannot pay', body: 'The cookie banner covers the Pay button.', user: people.stranger },
  script: roles(
    [
      edit('public/style.css', '  position: fixed;\n  inset: auto 0 0;\n', ''),
      call('update_goal', {
        status: 'complete',
        summary: 'The cookie banner now stands below the cart, so it no longer covers the Pay button.',
        title: 'Keep the cookie banner off the Pay button',
      }),
    ],
    [
      call('compare', { command: COMPARISON }),
      call('verdict', {
        decision: 'accept',
        reason: 'The button can be seen and clicked, and the banner is still shown.',
        witness: 1,
        differences: [{ comparison: 1, row: 1, asked: true }],
      }),
    ],
  ),
});
