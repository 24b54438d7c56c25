import { Command, Option } from 'commander';
import { Halt, InputError, messageOf } from '../../lib/errors/errors.ts';
import { forTerminal } from '../../report/terminal/text.ts';
import type { inputsSchema } from '../../settings/schema.ts';
import { doctor } from './doctor.ts';
import { approve, clear, edit, resume, runStep, startGoal } from './goals.ts';
import { init } from './init.ts';
import { list, status } from './inspect.ts';
import { type Flags, Project } from './project.ts';
import { prove } from './prove.ts';
import { review } from './review.ts';
import { spend } from './spend.ts';

/** Set by the bundler. */
declare const VERSION: string;

/** Only a job has an identity for `oidc`. */
const FLAGS: Record<
  Exclude<keyof typeof inputsSchema.shape, `${string}oidc` | 'job-services' | 'review-only'>,
  [value: string, help: string]
> = {
  model: ['name', 'the model that does the work (default: OPENAI_MODEL, else gpt-6.2-sol)'],
  'stronger-model': ['name', 'a model that takes over after two refused claims or a stall (default: none)'],
  'verifier-model': ['name', 'the model that judges the work (default: the stronger one, else the same)'],
  'base-url': ['url', 'the model server (default: OPENAI_BASE_URL, else Anthropic for Claude, else OpenAI)'],
  api: ['api', 'auto, responses, chat or messages'],
  'workspace-id': ['id', 'for an Anthropic key that is not tied to one workspace (default: ANTHROPIC_WORKSPACE_ID)'],
  'stronger-base-url': ['url', "the stronger model's server, whose key is in STRONGER_API_KEY"],
  'stronger-api': ['api', 'as --api, for that server'],
  'stronger-workspace-id': ['id', 'as --workspace-id, for that key'],
  'verifier-base-url': ['url', "the verifier's server, whose key is in VERIFIER_API_KEY"],
  'verifier-api': ['api', 'as --api, for that server'],
  'verifier-workspace-id': ['id', 'as --workspace-id, for that key'],
  'max-turns': ['n', 'the most turns, or none (default: 20)'],
  'max-tokens': ['n', 'the most uncached input plus output, such as 500k, or none (default: 2m)'],
  'max-minutes': ['n', 'the most time (default: 120)'],
  'mutation-minutes': ['n', 'the time for testing the tests, or 0 for none (default: 5)'],
  'max-cost': ['usd', 'the most dollars, or none (default: 10)'],
  mode: ['mode', 'continuous, or fresh for an empty context each turn'],
  'tool-calls': ['form', 'native, or text for a small model whose server drops the tools'],
  engine: ['name', 'builtin, codex, claude, qwen or command'],
  'engine-command': ['command', 'for --engine command: takes the prompt on standard input'],
  checks: ['command', 'a command that must exit 0; may be repeated, or none (default: detected)'],
  setup: ['script', 'run once in each fresh checkout, or none (default: detected)'],
  transcript: ['on|off', 'a page with all that the run did (default: on)'],
  sandbox: ['on|off', 'bubblewrap, which needs Linux (default: on)'],
};
const PROOF_FLAGS = ['mutation-minutes', 'checks', 'setup', 'sandbox'];
const WORKER_FLAGS = ['max-turns', 'mode', 'engine', 'engine-command', 'stronger-model'];
const ID = "the goal's id (default: the latest local goal)";

const AFTERWORD = `
Examples:
  export OPENAI_API_KEY=...    # or ANTHROPIC_API_KEY, with --model claude-sonnet-5-5
  goalkeeper doctor
  goalkeeper backtest --last 5 --max-cost 20
  goalkeeper run "make the tests pass" --max-cost 2
  goalkeeper run --issue 12
  goalkeeper run --follow prd.json
  goalkeeper resume 5 turns, try the cache first
  goalkeeper prove my-branch
  goalkeeper review my-branch the error handling

A goal starts from the last commit of the current branch, and works on a branch of its own.
Your working tree, index and current branch are never touched. Ctrl+C saves and pauses.
Flags outrank .github/goal.yml. Exit codes: 0 complete, all gates passed, or no fault found; 1 not; 2 wrong usage.`;

export async function runCommandLine(): Promise<never> {
  // undici calls its proxy support experimental, which is nothing that a user can act on.
  process.removeAllListeners('warning');
  const cancellation = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => cancellation.abort());
  // A reader that has gone, as with `| head`, must not end the run before it has saved.
  process.stdout.on('error', () => cancellation.abort());

  const program = new Command('goalkeeper')
    .description('Works on a goal in this repository, inside a hard budget, until it is proven.')
    .version(VERSION)
    .addHelpText('after', AFTERWORD)
    .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

  type Action = (project: Project, words: string[]) => Promise<boolean>;
  const add = (usage: string, summary: string, flags: readonly string[], action: Action): Command => {
    const command = program.command(usage, { hidden: summary === '' }).description(summary);
    for (const [name, [value, help]] of Object.entries(FLAGS).filter(([flag]) => flags.includes(flag))) {
      const option = new Option(`--${name} <${value}>`, help);
      command.addOption(
        name === 'checks' ? option.argParser((line, before = '') => `${before as string}\n${line}`) : option,
      );
    }
    return command.action(async () => {
      const given = command.options.map((option) => [option.name(), command.getOptionValue(option.attributeName())]);
      const flags = Object.fromEntries(given.filter(([, value]) => value !== undefined)) as Flags;
      const project = await Project.open(flags, cancellation.signal);
      process.exitCode = (await action(project, command.args)) ? 0 : 1;
    });
  };
  const json = (command: Command): Command => command.option('--json', 'print JSON, one object a line');
  const working = (usage: string, summary: string, action: Action): Command =>
    json(add(usage, summary, Object.keys(FLAGS), action));
  const issue = ['--issue <number>', 'read this issue and its discussion from GitHub; needs GITHUB_TOKEN'] as const;
  const base = ['--base <branch>', 'the branch to start from (default: the current one)'] as const;
  const target = ['--base <ref>', 'what it is to be merged into (default: the main branch)'] as const;

  working('run [objective...]', 'work on a goal until it is proven or must stop', (project, words) =>
    startGoal(project, words, 'run'),
  )
    .option('--follow <file>', "take the goal from a committed file: Markdown, or Ralph's prd.json")
    .option(...issue)
    .option(...base);
  working('resume [words...]', 'carry on, with a grant (5 turns, 3usd, 500k tokens, 30m) or a hint', resume).option(
    '--goal <id>',
    ID,
  );
  working('draft <intent...>', 'propose a contract, and change nothing', (project, words) =>
    startGoal(project, words, 'draft'),
  )
    .option(...issue)
    .option(...base);
  working('approve', 'accept the draft, the plan or the exception that is waiting', approve).option('--goal <id>', ID);
  working('edit <objective...>', 'revise the goal; work and spend stay', edit).option('--goal <id>', ID);
  json(add('status [id]', 'show a goal', [], status));
  json(add('list', 'show every goal, local and on origin, with its state and spend', [], list));
  json(add('spend', 'show what goals have cost today and this month', [], spend));
  json(add('clear [id]', 'end a goal; its branch stays', [], clear));
  json(add('prove <ref>', 'run the gates on a branch, with no model and no key', PROOF_FLAGS, prove)).option(...target);
  const reviewFlags = Object.keys(FLAGS).filter((flag) => !WORKER_FLAGS.includes(flag));
  json(add('review <ref> [words...]', 'review a branch by running it, and change nothing', reviewFlags, review)).option(
    ...target,
  );
  working(
    'backtest',
    "run this repository's past changes as goals, and judge them by their real tests",
    async (project) => (await import('./backtest/backtest.ts')).backtest(project),
  )
    .option('--last <n>', 'how many changes (default: 10)')
    .option('--dry-run', 'only find and list them, with no model and no key')
    .option('--base <branch>', 'the branch whose history is read (default: the current one)')
    .addHelpText('after', '\nHere --max-cost is for all of the cases together. Every other limit is for each case.');
  add('init', 'write the workflow and .github/goal.yml', [], init).option(
    '--action <owner/repo@ref>',
    'where the action is hosted',
  );
  add('step <id>', '', [], runStep);
  add('doctor', 'test the set-up, at no cost unless --fix is given', Object.keys(FLAGS), doctor).option(
    '--fix',
    'work the recipe out afresh, with a model if need be, within the limits of one goal',
  );

  await program.parseAsync().catch((error: unknown) => {
    const output = error instanceof Halt ? error.output : undefined;
    console.error(
      forTerminal([cancellation.signal.aborted ? 'Stopped.' : messageOf(error), output].filter(Boolean).join('\n')),
    );
    process.exitCode = error instanceof InputError ? 2 : 1;
  });
  // A retry timer or an idle connection must not keep the command running.
  await new Promise((resolve) => process.stdout.write('', resolve));
  process.exit();
}
