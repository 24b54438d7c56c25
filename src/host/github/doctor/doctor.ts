import type { Recipe } from '../../../goal/state/recipe.ts';
import { Halt } from '../../../lib/errors/errors.ts';
import { Findings } from '../../../loop/doctor/findings.ts';
import { examineChecks, examineModels, examineSandbox } from '../../../loop/doctor/machine.ts';
import type { Base } from '../../../loop/recipe/sources.ts';
import type { Runtime } from '../../../loop/run.ts';
import { doctorReport } from '../../../report/markdown/doctor.ts';
import type { HostContext } from '../context.ts';
import { examineDispatch, examinePermissions, examineRules, examineSchedule } from './api.ts';
import { examinePushes } from './git.ts';

/** A suite may take an hour, and the person is waiting for the rest. */
const RECIPE_MINUTES = 3;

/** Tries what a goal needs of GitHub and of the runner, and returns the report. No model is called. */
export async function doctor(context: HostContext, runtime: Runtime, react: () => Promise<void>): Promise<string> {
  const { settings, secrets, site } = context;
  const findings = new Findings(({ outcome, subject, text }) =>
    context.emit({ type: 'step', text: `${subject} (${outcome}): ${text}` }),
  );
  const name = settings.base ?? context.defaultBranch;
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
  await examineModels(findings, runtime);
  const recipe =
    (await examineSandbox(findings, runtime)) && base ? await examineRecipe(findings, runtime, base) : undefined;
  return doctorReport(secrets.masked(findings.all), recipe && secrets.masked(recipe), site);
}

async function examineRecipe(findings: Findings, runtime: Runtime, base: Base): Promise<Recipe | undefined> {
  const deadline = AbortSignal.timeout(runtime.clock.realTimeout(RECIPE_MINUTES * 60_000));
  const limited = { ...runtime, cancelled: AbortSignal.any([runtime.cancelled, deadline]) };
  let recipe: Recipe | undefined;
  await findings.try('Checks', () =>
    examineChecks(findings, limited, base, (found) => (recipe = found)).catch((error: unknown) => {
      if (!deadline.aborted) throw error;
      const text = `The recipe was still running after ${RECIPE_MINUTES} minutes, and was stopped. A goal gives each command \`check-minutes\`.`;
      findings.say('held', 'Checks', text, { fix: 'To see it through, run `goalkeeper doctor` on your own machine.' });
    }),
  );
  return recipe;
}
