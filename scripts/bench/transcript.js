// Writes the transcript of a long run, and times how long Chromium takes to open it. Needs `chromium` on the PATH.
import { execFileSync } from 'node:child_process';
import { rmSync, statSync } from 'node:fs';
import { chromium } from 'playwright-core';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { Transcript } from '../../src/report/transcript/transcript.ts';
import { aGoal } from '../../tests/support/goals.js';
import { scratchFolder } from '../../tests/support/scratch.js';

const CALLS_PER_TURN = 20;
const folder = scratchFolder();
const browser = await chromium.launch({ executablePath: String(execFileSync('which', ['chromium'])).trim() });

function heap() {
  globalThis.gc();
  return process.memoryUsage().heapUsed / 2 ** 20;
}

for (const turns of [20, 200]) {
  const transcript = new Transcript({ folder, secrets: new Secrets(['made-up-secret-0123']), warn: console.error });
  const agent = (event) => transcript.record({ type: 'agent', by: 'worker', event });
  transcript.record({ type: 'goal', goal: aGoal() });
  const before = heap();
  for (let turn = 1; turn <= turns; turn++) {
    transcript.record({ type: 'step', text: `Turn ${turn}`, opens: true });
    for (let call = 0; call < CALLS_PER_TURN; call++) {
      agent({ type: 'call', name: 'bash', arguments: JSON.stringify({ command: `cat src/part-${call}.js` }) });
      agent({ type: 'result', text: `export const part${turn} = (a, b) => a < b && b > ${call};\n`.repeat(80) });
    }
    transcript.record({ type: 'diff', text: '-old line\n+new line\n context\n'.repeat(30) });
    transcript.record({
      type: 'turn',
      turn: { proposal: 'continue', summary: 'More to do. '.repeat(50), notes: [], gates: [] },
    });
  }
  const grown = heap() - before;
  const path = await transcript.close();
  const page = await browser.newPage({ viewport: { width: 390, height: 800 } });
  const started = performance.now();
  await page.goto(`file://${path}`);
  await page.evaluate('new Promise(requestAnimationFrame)');
  const size = statSync(path).size / 2 ** 20;
  console.log(
    `${turns} turns: ${size.toFixed(1)} MiB, opens in ${Math.round(performance.now() - started)} ms, the heap grew by ${grown.toFixed(2)} MiB`,
  );
}
await browser.close();
rmSync(folder, { recursive: true });
