// Has a model read the model-labelled messages of messages.tsv, each through the product's own request.
// Usage: OPENAI_API_KEY=… [OPENAI_BASE_URL=…] npm run bench:triage -- <model>
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { triage } from '../../src/agents/triage.ts';
import { statedLimits } from '../../src/goal/contract/limits/stated.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { aGoal } from '../../tests/support/goals.js';
import { meteredModel } from '../../tests/support/metered.js';

const STANDINGS = {
  new: { unread: [{ opens: 'objective' }] },
  working: {},
  asking: { status: 'blocked', stop: { reason: 'worker_blocked' } },
  finished: { status: 'complete' },
};
const FORMS = {
  command: 'a comment to the agent',
  comment: 'a comment in the thread',
  review: "a review, on the agent's pull request",
  bot: "a review, by a bot, on the agent's pull request",
};

const { OPENAI_API_KEY: key, OPENAI_BASE_URL: url = 'https://api.openai.com/v1' } = process.env;
const server = { url, key, provider: {}, server: { url: new URL(url).origin } };
const { model, goal: account } = await meteredModel(server, { name: process.argv[2], isListed: false });
const context = { model, secrets: new Secrets([key]), signal: new AbortController().signal };
const [, ...rows] = readFileSync(new URL('messages.tsv', import.meta.url), 'utf8')
  .split('\n')
  .filter(Boolean);

const totals = { messages: rows.length, right: 0, lost: 0, mostTokens: 0 };
for (const row of rows) {
  const [, standing, form, after, text, intent, budget, path, partial] = row.split('\t');
  const before = account.spent.tokens;
  const reading = await triage(context, aGoal(STANDINGS[standing]), { form: FORMS[form], parts: [{ text, after }] });
  const wanted = [intent, budget ? statedLimits(`Budget: ${budget}`) : {}, path ? [path] : [], Boolean(partial)];
  const got = [reading?.intent, reading?.amounts, reading?.protect, reading?.isPartial];
  if (isDeepStrictEqual(got, wanted)) totals.right++;
  else console.log(`${text}\n  wanted ${JSON.stringify(wanted)}, got ${JSON.stringify(got)}`);
  if (['work', 'stop'].includes(intent) && reading?.intent === 'none') totals.lost++;
  totals.mostTokens = Math.max(totals.mostTokens, account.spent.tokens - before);
}
console.log(totals);
