import type { Amounts } from '../../../goal/budget/limits.ts';
import { Halt } from '../../../lib/errors/errors.ts';
import { Findings } from '../../../loop/doctor/findings.ts';
import { fixRecipe } from '../../../loop/doctor/fix.ts';
import { examineModels, examineSandbox } from '../../../loop/doctor/machine.ts';
import { examineRecipe, withTimeLimit } from '../../../loop/doctor/recipe.ts';
import type { Base } from '../../../loop/recipe/sources.ts';
import type { Runtime } from '../../../loop/run.ts';
import { doctorReport } from '../../../report/markdown/doctor.ts';
import type { HostContext } from '../context.ts';
import type { CommandEvent } from '../inbound/admit.ts';
import { examineDispatch, examinePermissions, examineRules, examineSchedule } from './api.ts';
import { examinePushes } from './git.ts';
import { LiveComment } from './live-comment.ts';

const PROGRESS_MS = 30_000;

/** Tries what a goal needs of GitHub and of the runner, and reports as it goes. Only a `fix` may call a model. */
export async function doctor(
  context: HostContext,
  runtime: Runtime,
  request: CommandEvent,
  fix?: Partial<Amounts>,
): Promise<void> {
  const { settings, secrets, site, clock, emit } = context;
  const comment = new LiveComment(context, request);
  const report = (activity?: string): string => {
    const { all, recipe, spent } = findings;
    return doctorReport(secrets.masked({ all, recipe, spent, activity }), site);
  };
  const showProgress = (): void =>
    void comment.show(report(runtime.cancelled.aborted ? undefined : findings.activity)).catch(() => {});
  const findings: Findings = new Findings({
    onFinding: ({ outcome, subject, text }) => {
      emit({ type: 'step', text: `${subject} (${outcome}): ${text}` });
      // A cancelled job may be killed before it gets to its last report.
      if (runtime.cancelled.aborted && outcome === 'failed') showProgress();
    },
    onProgress: emit,
  });

  const base = await examineGitHub(findings, context, runtime, request);
  await examineModels(findings, runtime);
  if ((await examineSandbox(findings, runtime)) && base) {
    findings.step('Running the tests, which may take as long as CI does');
    showProgress();
    using _progress = clock.every(PROGRESS_MS, showProgress);
    const limited = withTimeLimit(runtime, settings['relay-minutes'], 'Raise `relay-minutes`.');
    await findings.try('Checks', () =>
      fix ? fixRecipe(findings, limited, base, fix) : examineRecipe(findings, limited, base),
    );
  }
  // The report is also the job's summary, since what it finds may be that the token cannot comment.
  await context.writeSummary(report());
  await comment.show(report());
}

async function examineGitHub(
  findings: Findings,
  context: HostContext,
  runtime: Runtime,
  { remark, issue }: CommandEvent,
): Promise<Base | undefined> {
  const name = context.settings.base ?? context.defaultBranch;
  const target = remark?.comment === undefined ? { issue: issue.number } : { comment: remark.comment };
  const react = (): Promise<void> => context.github.threads.react(target, 'eyes');
  await findings.try('Permissions', () => examinePermissions(findings, context, name, react));
  const base = await findings.try('The base', async (): Promise<Base> => {
    const tip = await runtime.remote.fetch(`refs/heads/${name}`, runtime.cancelled);
    if (!tip) throw new Halt('invalid_settings', `\`${name}\` does not exist, or has no commit yet.`);
    return { name, tip };
  });
  if (base) await findings.try('State ref and atomic push', () => examinePushes(findings, context, runtime, base));
  await findings.try("The base's rules", () => examineRules(findings, context, name));
  await findings.try('Dispatch', () => examineDispatch(findings, context));
  await findings.try('Schedule', () => examineSchedule(findings, context));
  return base;
}
