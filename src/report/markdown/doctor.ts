import { fenced, inline } from '../../lib/markdown/escape.ts';
import { details, page, table } from '../../lib/markdown/layout.ts';
import { count } from '../../lib/text/clip.ts';
import type { DoctorFinding, Findings } from '../../loop/doctor/findings.ts';
import { describeRecipe } from '../../recipe/describe.ts';
import { figure } from '../spending/figures.ts';
import { type Site, withCommand } from './site.ts';

const ICONS: Record<DoctorFinding['outcome'], string> = { failed: '❌', held: '⚠️', skipped: '➖', passed: '✅' };

export function spentText({ spent }: Pick<Findings, 'spent'>): string {
  if (!spent) return 'No model was called.';
  const cost = spent.isPriced ? `, which cost ${figure('cost', spent.cost)}` : '';
  return `The model used ${figure('tokens', spent.tokens)} tokens${cost}.`;
}

/** What needs a fix comes first. A report with an `activity` is not the last. */
export function doctorReport(
  { all: findings, recipe, spent, activity }: Pick<Findings, 'all' | 'recipe' | 'spent'> & { activity?: string },
  site: Site,
): string {
  const failures = findings.filter(({ outcome }) => outcome === 'failed').length;
  const sorted = Object.keys(ICONS).flatMap((outcome) => findings.filter((finding) => finding.outcome === outcome));
  const words = (text: string): string => inline(withCommand(text.charAt(0).toUpperCase() + text.slice(1), site), 700);
  const rows = sorted.map(({ outcome, subject, text, fix }) => [
    `${ICONS[outcome]} ${inline(subject)}`,
    words(text) + (fix ? `<br>**Fix:** ${words(fix)}` : ''),
  ]);
  const verdict = failures > 0 ? `### ❌ ${count(failures, 'thing')} to fix` : '### ✅ Ready for a goal';
  return page(
    activity === undefined ? verdict : `### ⏳ Testing the set-up\n\n${words(activity)}`,
    table(['Tried', 'Found'], rows, 60),
    details(
      'Output',
      ...sorted.flatMap(({ subject, output }) => (output ? [`**${inline(subject)}**`, fenced(output, 2000)] : [])),
    ),
    recipe && describeRecipe(recipe).length > 0 && details('Recipe', fenced(describeRecipe(recipe).join('\n'), 8000)),
    `<sub>${activity === undefined ? `${spentText({ spent })} · ` : ''}[Log](${site.runUrl})</sub>`,
  );
}
