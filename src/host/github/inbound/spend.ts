import { hasCaps } from '../../../goal/budget/caps.ts';
import { recordsOf } from '../../../goal/state/spending/records.ts';
import { totalsOf } from '../../../goal/store/shared/account.ts';
import type { Runtime } from '../../../loop/run.ts';
import { spendComment } from '../../../report/markdown/spend.ts';
import { spendReport } from '../../../report/spending/report.ts';
import { capsOf } from '../../../settings/settings.ts';
import type { Bot } from '../context.ts';

/** The answer to `spend`. */
export async function reportSpend(
  { github, secrets }: Bot,
  { store, sharedAccount, settings, clock }: Runtime,
): Promise<string> {
  const [now, caps] = [clock.now(), capsOf(settings)];
  const records = (await store.readable()).flatMap(recordsOf);
  const pulls = await github.pulls.mergedInMonthOf(now);
  const account = hasCaps(caps) ? totalsOf((await sharedAccount.read(now)).days) : undefined;
  const merged = new Set(records.filter(({ pull }) => pull !== undefined && pulls.has(pull)));
  return spendComment(secrets.masked(spendReport({ records, caps, account, merged, now })));
}
