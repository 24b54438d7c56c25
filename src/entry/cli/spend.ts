import { withoutUrlCredentials } from '../../environment/variables.ts';
import { hasCaps } from '../../goal/budget/caps.ts';
import { recordsOf } from '../../goal/state/spending/records.ts';
import type { SpendRecord } from '../../goal/state/spending/spending.ts';
import { totalsOf } from '../../goal/store/shared/account.ts';
import { messageOf } from '../../lib/errors/errors.ts';
import { type SpendReport, spendReport } from '../../report/spending/report.ts';
import { spendLines } from '../../report/terminal/reports.ts';
import { forTerminal } from '../../report/terminal/text.ts';
import { capsOf } from '../../settings/settings.ts';
import { originStores } from './inspect.ts';
import type { Project } from './project.ts';

const TITLES = { origin: 'Goals on origin', local: 'Local goals' };

/** Local goals and those on origin have an account each, since neither can see the other's spending. */
export async function spend(project: Project): Promise<boolean> {
  const settings = await project.settings();
  const caps = capsOf(settings);
  const reports = new Map<keyof typeof TITLES, SpendReport>();
  const warn = (text: string): void => console.error(forTerminal(`Warning: ${withoutUrlCredentials(text)}`));
  let isWhole = true;
  await project.withRuntime(settings, async (runtime) => {
    const now = runtime.clock.now();
    for (const [where, stores] of [
      ['origin', await originStores(project, runtime)],
      ['local', runtime],
    ] as const) {
      if (!stores) continue;
      try {
        const records = (await stores.store.readable()).flatMap(recordsOf);
        if (records.length === 0 && reports.size > 0) continue;
        const account = hasCaps(caps) ? totalsOf((await stores.sharedAccount.read(now)).days) : undefined;
        const merged =
          where === 'local' ? await mergedHere(project, records) : await mergedOnGitHub(project, records, now, warn);
        reports.set(where, spendReport({ records, caps, account, merged, now }));
      } catch (error) {
        warn(`${where}: ${messageOf(error)}`);
        isWhole = false;
      }
    }
  });
  const texts = [...reports].map(([where, report]) =>
    project.flags.json ? JSON.stringify({ where, ...report }) : spendLines(TITLES[where], report),
  );
  console.log(texts.join(project.flags.json ? '\n' : '\n\n'));
  return isWhole;
}

async function mergedHere({ repository }: Project, records: readonly SpendRecord[]): Promise<Set<SpendRecord>> {
  const merged = new Set<SpendRecord>();
  for (const record of records) if (record.head && (await repository.isMerged(record.head))) merged.add(record);
  return merged;
}

async function mergedOnGitHub(
  project: Project,
  records: readonly SpendRecord[],
  now: number,
  warn: (text: string) => void,
): Promise<Set<SpendRecord> | undefined> {
  if (!records.some(({ pull }) => pull)) return new Set();
  try {
    const github = await (await import('./issue.ts')).connectToGitHub(project, warn, 'Seeing merges');
    return await github.pulls.mergedInMonthOf(now, records);
  } catch (error) {
    warn(messageOf(error));
    return undefined;
  }
}
