import { Secrets } from '../../lib/text/secrets.ts';
import { Findings } from '../../loop/doctor/findings.ts';
import { fixRecipe } from '../../loop/doctor/fix.ts';
import { examineModels, examineSandbox } from '../../loop/doctor/machine.ts';
import { examineRecipe } from '../../loop/doctor/recipe.ts';
import { spentText } from '../../report/markdown/doctor.ts';
import { runEventText } from '../../report/terminal/log.ts';
import { recipeLines } from '../../report/terminal/reports.ts';
import { forTerminal, indented, mark } from '../../report/terminal/text.ts';
import type { Project } from './project.ts';

export async function doctor(project: Project): Promise<boolean> {
  const { fix: shouldFix } = project.flags;
  let secrets = new Secrets([]);
  const findings = new Findings({
    onFinding: (finding) => {
      const { outcome, subject, text, output, fix } = secrets.masked(finding);
      console.log(`${mark(outcome)} ${subject}: ${forTerminal(text)}`);
      if (output) console.log(indented(output));
      if (fix) console.log(`  Fix: ${forTerminal(fix)}`);
    },
    onProgress: (event) => {
      const text = runEventText(secrets.masked(event));
      if (text !== '') console.error(`  ${forTerminal(text)}`);
    },
  });

  const settings = await findings.try('Settings', () => project.settings());
  if (!settings) return false;
  findings.say('passed', 'Settings', 'valid.');
  await project.withRuntime(settings, async (runtime) => {
    ({ secrets } = runtime);
    await examineModels(findings, runtime);
    if (!(await examineSandbox(findings, runtime))) return;
    await findings.try('Checks', async () => {
      const { name, commit: tip } = await project.baseBranch(settings);
      await runtime.remote.fetch(`refs/heads/${name}`, runtime.cancelled);
      const base = { name, tip };
      await (shouldFix ? fixRecipe(findings, runtime, base, {}) : examineRecipe(findings, runtime, base));
    });
  });
  if (findings.recipe) console.log(recipeLines(secrets.masked(findings.recipe)));
  if (shouldFix) console.log(spentText(findings));
  return findings.isSound;
}
