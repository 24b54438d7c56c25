import { resolve } from 'node:path';
import { withoutUrlCredentials } from '../../environment/variables.ts';
import { Remote } from '../../git/remote.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { GoalStore } from '../../goal/store/goal-store.ts';
import { SharedAccount } from '../../goal/store/shared/account.ts';
import { messageOf } from '../../lib/errors/errors.ts';
import type { Runtime } from '../../loop/run.ts';
import { modelsOf } from '../../report/models.ts';
import { summaryOf } from '../../report/summary.ts';
import { goalReport, goalTable } from '../../report/terminal/reports.ts';
import { forTerminal } from '../../report/terminal/text.ts';
import type { Project } from './project.ts';
import { byAge, findGoal, savePictures } from './records.ts';

export async function status(project: Project, [id]: string[]): Promise<boolean> {
  await project.withRuntime(await project.settings(), async (runtime) => {
    const goal = await findGoal(runtime.store, id);
    if (project.flags.json) console.log(JSON.stringify({ ...summaryOf(goal), ...modelsOf(goal) }));
    else console.log(goalReport(goal, await savePictures(project, runtime, goal)));
  });
  return true;
}

/** Lists the goals. One that cannot be read gets a warning. */
export async function list(project: Project): Promise<boolean> {
  const rows: { where: string; goal: Goal }[] = [];
  const faults: string[] = [];
  await project.withRuntime(await project.settings(), async (runtime) => {
    for (const [where, store] of Object.entries({
      local: runtime.store,
      origin: (await originStores(project, runtime))?.store,
    })) {
      const failed = (error: unknown): [] => {
        faults.push(`${where}: ${withoutUrlCredentials(messageOf(error))}`);
        return [];
      };
      const goals: Goal[] = [];
      for (const [, open] of (await store?.all().catch(failed)) ?? [])
        goals.push(...(await open().then(({ goal }) => (goal.parent ? [] : [goal]), failed)));
      rows.push(...goals.sort(byAge).map((goal) => ({ where, goal })));
    }
  });
  for (const fault of faults) console.error(forTerminal(`Warning: ${fault}`));
  if (project.flags.json)
    for (const { where, goal } of rows)
      console.log(JSON.stringify({ ...summaryOf(goal), where, title: goal.contract.title }));
  else
    console.log(rows.length > 0 ? goalTable(rows) : 'There are no goals. `goalkeeper run "<objective>"` starts one.');
  return faults.length === 0;
}

export async function originStores(
  { repository: own }: Project,
  { repository, settings, secrets, clock }: Runtime,
): Promise<Pick<Runtime, 'store' | 'sharedAccount'> | undefined> {
  const url = await own.originUrl();
  if (url === undefined) return undefined;
  const remote = new Remote(repository, url.startsWith('.') ? resolve(own.root, url) : url, own.env, clock, 1);
  const prefix = settings['state-refs'];
  const store = new GoalStore(repository, remote, prefix, { known: secrets, withheld: secrets });
  return { store, sharedAccount: new SharedAccount(repository, remote, store, prefix) };
}
