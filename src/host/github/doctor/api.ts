import { PROBE_ID } from '../../../goal/state/goal-id.ts';
import { listSome } from '../../../lib/text/clip.ts';
import type { Findings } from '../../../loop/doctor/findings.ts';
import { eventFilters, parseDocument, type Table } from '../../../recipe/ci/workflows.ts';
import { gitHubMessage, statusOf } from '../api/client.ts';
import { lacksPermission, mayNotOpenPulls, probeWrites } from '../api/github.ts';
import type { HostContext } from '../context.ts';

const SETTING = 'Turn on Settings → Actions → General → "Allow GitHub Actions to create and approve pull requests".';

function sayPermission(findings: Findings, name: string, refusal: unknown, allows: string): void {
  const subject = `\`${name}: write\``;
  if (lacksPermission(refusal))
    findings.say('failed', subject, `The token may not ${allows}.`, {
      fix: `Add ${subject} under the workflow's \`permissions:\`.`,
    });
  else if (refusal === undefined || statusOf(refusal) === 422)
    findings.say('passed', subject, `The token may ${allows}.`);
  else
    findings.say('held', subject, 'GitHub gave an answer that was not expected.', { output: gitHubMessage(refusal) });
}

/** `react` repeats the reaction that the command has already got, which GitHub does not add twice. */
export async function examinePermissions(
  findings: Findings,
  { github }: HostContext,
  base: string,
  react: () => Promise<void>,
): Promise<void> {
  sayPermission(findings, 'issues', await react().catch((error: unknown) => error), 'comment');
  const { 'pull-requests': pull, statuses } = await probeWrites(github, base);
  sayPermission(findings, 'statuses', statuses, 'set `goal/proof`');
  sayPermission(findings, 'pull-requests', mayNotOpenPulls(pull) ? undefined : pull, 'write to pull requests');
  const subject = 'Opening pull requests';
  if (mayNotOpenPulls(pull))
    findings.say('failed', subject, 'The repository does not let Actions open one.', { fix: SETTING });
  else if (statusOf(pull) === 422) findings.say('passed', subject, 'GitHub refused an empty one only for being empty.');
  else findings.say('skipped', subject, 'Not tried without that permission.');
}

/** Dispatches a run, which ends at once. */
export async function examineDispatch(
  findings: Findings,
  { github, workflow, defaultBranch }: HostContext,
): Promise<void> {
  const refusal = await github.runs.dispatch(workflow, defaultBranch, PROBE_ID).catch((error: unknown) => error);
  sayPermission(findings, 'actions', lacksPermission(refusal) ? refusal : undefined, 'start a run');
  if (refusal === undefined)
    return findings.say(
      'passed',
      'Dispatch',
      `A run of \`${workflow}\` was started, as for a long goal. It does nothing.`,
    );
  if (lacksPermission(refusal)) return findings.say('skipped', 'Dispatch', 'Not tried without that permission.');
  findings.say('failed', 'Dispatch', 'A long goal could not hand over to a new run.', {
    output: gitHubMessage(refusal),
    fix: `Give \`${workflow}\` a \`workflow_dispatch\` input named \`goal\`, and pass it to the action. If it has one, allow that event in the Actions policies.`,
  });
}

/** What each rule of the base means for a goal's pull request. */
const RULE_NOTES: Record<string, string> = {
  required_signatures:
    "Commits must be signed, so GitHub will sign Goalkeeper's. It does not do that for a personal token.",
  required_status_checks: "Checks are required, and with the workflow's own token CI waits until you approve its run.",
  required_linear_history: 'History must be linear, so squash a pull request that has merged the base.',
};

export async function examineRules(findings: Findings, { github }: HostContext, base: string): Promise<void> {
  const rules = [...new Set(await github.rulesFor(base))];
  const notes = rules.flatMap((rule) => RULE_NOTES[rule] ?? []);
  const found =
    rules.length > 0
      ? `\`${base}\` has ${listSome(rules)}.`
      : `No ruleset covers \`${base}\`. Classic protection cannot be read.`;
  findings.say(notes.length > 0 ? 'held' : 'passed', "The base's rules", [found, ...notes].join(' '));
}

/** After 60 days without activity in a public repository, GitHub disables the whole file that holds a schedule. */
export async function examineSchedule(findings: Findings, { github, workflow }: HostContext): Promise<void> {
  const read = async (path: string): Promise<{ text: string; isScheduled: boolean }> => {
    const text = (await github.readFile(path)) ?? '';
    const parsed: Table | string = parseDocument(text);
    return { text, isScheduled: typeof parsed !== 'string' && eventFilters(parsed, 'schedule') !== undefined };
  };
  const fix = 'Keep the schedule in a file of its own, as `goalkeeper init` writes it in `goal-schedule.yml`.';
  if ((await read(`.github/workflows/${workflow}`)).isScheduled)
    return findings.say(
      'held',
      'Schedule',
      `It is in \`${workflow}\`, so after 60 idle days in a public repository GitHub disables the commands with it.`,
      { fix },
    );
  const others = (await github.runs.workflows()).filter(
    ({ path }) => /goal[^/]*$/i.test(path) && !path.endsWith(`/${workflow}`),
  );
  for (const { path, state } of others) {
    const { text, isScheduled } = await read(path);
    if (!isScheduled || !text.includes(workflow)) continue;
    return state === 'active'
      ? findings.say('passed', 'Schedule', `\`${path}\` carries on a goal whose runner was lost.`)
      : findings.say('held', 'Schedule', `\`${path}\` is disabled.`, { fix: 'Enable it in the Actions tab.' });
  }
  findings.say('held', 'Schedule', 'None was found, so a goal whose runner is lost waits for `/goal resume`.', { fix });
}
