import type { Recipe } from '../../goal/state/recipe.ts';
import { fenced, inline } from '../../lib/markdown/escape.ts';
import { details, page, table } from '../../lib/markdown/layout.ts';
import { count } from '../../lib/text/clip.ts';
import type { DoctorFinding } from '../../loop/doctor/findings.ts';
import { describeRecipe } from '../../recipe/describe.ts';
import { type Site, withCommand } from './site.ts';

const ICONS: Record<DoctorFinding['outcome'], string> = { failed: '❌', held: '⚠️', skipped: '➖', passed: '✅' };

/** What needs a fix comes first. */
export function doctorReport(findings: readonly DoctorFinding[], recipe: Recipe | undefined, site: Site): string {
  const failures = findings.filter(({ outcome }) => outcome === 'failed').length;
  const sorted = Object.keys(ICONS).flatMap((outcome) => findings.filter((finding) => finding.outcome === outcome));
  const words = (text: string): string => inline(withCommand(text.charAt(0).toUpperCase() + text.slice(1), site), 700);
  const rows = sorted.map(({ outcome, subject, text, fix }) => [
    `${ICONS[outcome]} ${inline(subject)}`,
    words(text) + (fix ? `<br>**Fix:** ${words(fix)}` : ''),
  ]);
  return page(
    failures > 0 ? `### ❌ ${count(failures, 'thing')} to fix` : '### ✅ Ready for a goal',
    table(['Tried', 'Found'], rows, 60),
    details(
      'Output',
      ...sorted.flatMap(({ subject, output }) => (output ? [`**${inline(subject)}**`, fenced(output, 2000)] : [])),
    ),
    recipe && describeRecipe(recipe).length > 0 && details('Recipe', fenced(describeRecipe(recipe).join('\n'), 8000)),
    `<sub>No model was called. · [Log](${site.runUrl})</sub>`,
  );
}
