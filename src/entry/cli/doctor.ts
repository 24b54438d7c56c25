import type { Recipe } from '../../goal/state/recipe.ts';
import { Secrets } from '../../lib/text/secrets.ts';
import { Findings } from '../../loop/doctor/findings.ts';
import { examineChecks, examineModels, examineSandbox } from '../../loop/doctor/machine.ts';
import { recipeLines } from '../../report/terminal/reports.ts';
import { forTerminal, indented, mark } from '../../report/terminal/text.ts';
import type { Project } from './project.ts';

export async function doctor(project: Project): Promise<boolean> {
  let secrets = new Secrets([]);
  const findings = new Findings((finding) => {
    const { outcome, subject, text, output, fix } = secrets.masked(finding);
    console.log(`${mark(outcome)} ${subject}: ${forTerminal(text)}`);
    if (output) console.log(indented(output));
    if (fix) console.log(`  Fix: ${forTerminal(fix)}`);
  });
  const showRecipe = (recipe: Recipe): void => {
    console.log(recipeLines(secrets.masked(recipe)));
    if (recipe.checks.length > 0) console.log('Running it in a fresh checkout, which may take as long as CI does.\n');
  };

  const settings = await findings.try('Settings', () => project.settings());
  if (!settings) return false;
  findings.say('passed', 'Settings', 'valid.');
  await project.withRuntime(settings, async (runtime) => {
    ({ secrets } = runtime);
    await examineModels(findings, runtime);
    if (!(await examineSandbox(findings, runtime))) return;
    await findings.try('Checks', async () => {
      const { name, commit } = await project.baseBranch(settings);
      await runtime.remote.fetch(`refs/heads/${name}`, runtime.cancelled);
      await examineChecks(findings, runtime, { name, tip: commit }, showRecipe);
    });
  });
  return findings.isSound;
}
