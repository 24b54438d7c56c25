import { quote } from '../../lib/text/shell.ts';
import { parseJson } from '../../model/lenient.ts';

/** How an engine reaches the proxy, and whether it goes on from its last turn. */
export interface EngineLaunch {
  origin: string;
  key: string;
  model: string;
  resume: boolean;
}

export interface Engine {
  name: string;
  /** For an engine that comes from npm: its program, and the package at the version that was tried. */
  install?: { program: string; package: string };
  /** A file of the repository that the program rewrites whenever it starts, and that is restored after each turn. */
  rewrites?: string;
  /** A shell command that takes the prompt on standard input. */
  command(launch: EngineLaunch): string;
  env(launch: EngineLaunch): Record<string, string>;
  /** The last thing that the model said. A marker counts only there, never in a file or a command's output. */
  finalWords(output: string): string;
}

interface EngineEvent {
  type?: string;
  result?: string;
  is_error?: boolean;
  item?: { type?: string; text?: string };
}

function parseEvents(output: string): EngineEvent[] {
  return output.split('\n').flatMap((line) => (line.startsWith('{') && (parseJson(line) as EngineEvent)) || []);
}

/** Claude Code can call a failed run a success, with `is_error` beside it. */
function resultOf(output: string): string {
  const last = parseEvents(output).findLast(({ type }) => type === 'result');
  return last?.is_error ? '' : (last?.result ?? '');
}

function sessionFlags({ model, resume }: EngineLaunch): string {
  return `--model ${quote(model)}${resume ? ' --continue' : ''}`;
}

const openAIVariables = ({ origin, key, model }: EngineLaunch): Record<string, string> => ({
  OPENAI_BASE_URL: `${origin}/v1`,
  OPENAI_API_KEY: key,
  OPENAI_MODEL: model,
});
const anthropicVariables = ({ origin, key }: EngineLaunch): Record<string, string> => ({
  ANTHROPIC_BASE_URL: origin,
  ANTHROPIC_API_KEY: key,
});

// Each engine is pointed at the proxy in a way that outranks the settings files that a repository can hold for it.
export const engines = {
  codex: {
    name: 'codex',
    install: { program: 'codex', package: '@openai/codex@0.177.3' },
    command: ({ origin, model, resume }) => {
      const settings = [
        'model_provider=goal',
        `model_providers.goal={name="goal",base_url="${origin}/v1",env_key="GOAL_KEY",wire_api="responses"}`,
        'analytics.enabled=false',
        'check_for_update_on_startup=false',
        'features.plugins=false',
        'features.apps=false',
      ].map((setting) => `-c ${quote(setting)}`);
      const flags = '--json --skip-git-repo-check --ignore-user-config --dangerously-bypass-approvals-and-sandbox';
      return `codex exec ${resume ? 'resume --last ' : ''}${flags} ${settings.join(' ')} -m ${quote(model)} -`;
    },
    env: ({ key }) => ({ GOAL_KEY: key }),
    finalWords: (output) =>
      parseEvents(output).findLast(({ item }) => item?.type === 'agent_message')?.item?.text ?? '',
  },
  claude: {
    name: 'claude',
    install: { program: 'claude', package: '@anthropic-ai/claude-code@2.1.358' },
    command: (launch) => {
      const flags = '-p --bare --setting-sources user --strict-mcp-config --dangerously-skip-permissions';
      return `claude ${flags} --output-format stream-json --verbose ${sessionFlags(launch)}`;
    },
    // IS_SANDBOX lets it work unattended as root, which a container's user often is.
    env: (launch) => ({
      ...anthropicVariables(launch),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      IS_SANDBOX: '1',
    }),
    finalWords: resultOf,
  },
  qwen: {
    name: 'qwen',
    install: { program: 'qwen', package: '@qwen-code/qwen-code@0.24.4' },
    rewrites: '.qwen/settings.json',
    command: (launch) => {
      const { origin, model } = launch;
      const settings = {
        privacy: { usageStatisticsEnabled: false },
        general: { enableAutoUpdate: false },
        telemetry: { enabled: false },
        // The memory features call the model in the background, to fill a home folder that is thrown away.
        memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
        modelProviders: { openai: [{ id: model, baseUrl: `${origin}/v1`, envKey: 'OPENAI_API_KEY' }] },
      };
      const run = `qwen --auth-type openai --approval-mode yolo -o stream-json ${sessionFlags(launch)}`;
      return `export QWEN_CODE_SYSTEM_SETTINGS_PATH=~/qwen.json; echo ${quote(JSON.stringify(settings))} > ~/qwen.json && ${run}`;
    },
    env: openAIVariables,
    finalWords: resultOf,
  },
} satisfies Record<string, Engine>;

export function commandEngine(command: string): Engine {
  return {
    name: 'command',
    command: () => command,
    env: (launch) => ({ ...openAIVariables(launch), ...anthropicVariables(launch) }),
    finalWords: (output) => output.trim().slice(-2000).toWellFormed(),
  };
}
