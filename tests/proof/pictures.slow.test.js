import { readFileSync } from 'node:fs';
import { call, complete, roles } from '../support/model/script.js';
import { png, widthsIn } from '../support/png.js';
import { fix, SUITE, shop } from '../support/shell-shop.js';
import { Terminal } from '../support/terminal.js';

test('pictures that differ are no witness, and the terminal names their files', async () => {
  const files = { ...shop, 'art/5.png': png(5), 'art/15.png': png(15), '.github/goal.yml': `checks: ${SUITE}` };
  const command = '. src/cart.sh; cp "art/$(total 5 3).png" "$GOAL_EVIDENCE/cart.png"; echo x > "$GOAL_EVIDENCE/log"';
  const verifier = [call('compare', { command }), call('verdict', { decision: 'accept', reason: 'Fine.', witness: 1 })];
  using terminal = await Terminal.create({ files, script: roles([fix, complete()], verifier) });
  const { reason, pictures } = await terminal.json(['run', 'Count quantities']);
  expect(reason).toBe('checked');

  const [asked, shown] = terminal.model.requests.filter(({ role }) => role === 'verifier');
  expect(asked.text).not.toContain('GOAL_EVIDENCE');
  expect(widthsIn(shown)).toEqual([5, 15]);
  expect(shown.text).toContain('Refused on the new code: "log" is not a PNG');

  const [before, after] = ['old', 'new'].map((side) => `${pictures}/1-${side}.png`);
  expect([readFileSync(before), readFileSync(after)]).toEqual([png(5), png(15)]);
  expect((await terminal.run(['status'])).stdout).toMatch(RegExp(`Picture cart.png:\\s+.*${before}\\s+.*${after}`));
});
