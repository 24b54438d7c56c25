import { posix } from 'node:path';
import { quote } from '../../lib/text/shell.ts';
import { type CiRules, line } from '../ci-rules.ts';
import type { Project, Script } from '../project.ts';

export const ci: CiRules = {
  actions: {
    'nick-fields/retry': ({ inputs }) => ({ run: inputs.command }),
    'nick-invision/retry': ({ inputs }) => ({ run: inputs.command }),
    'coactions/setup-xvfb': ({ inputs }) => ({ run: inputs.run, folder: inputs['working-directory'] }),
    'crate-ci/typos': ({ inputs, ref }) => ({
      tools: [{ name: 'typos', version: /^v\d/.test(ref) ? ref.slice(1) : undefined }],
      run: line('typos', inputs.files, inputs.config && `--config ${quote(inputs.config)}`),
    }),
  },
  launcher: /^(?:env(?: \w+=\S*)*|time|exec|nohup|timeout(?: -\S+)* \S+|(?:xvfb-run|xargs|pwsh|(?:ba)?sh)(?: -\S+)*) /,
  roles: [
    [
      /^git (?:-\S+ \S+ )?push|^gh |^(?:codecov(?:cli)?|coveralls|sonar-scanner|scp|ssh|aws|gcloud|gsutil|az|kubectl)(?: |$)|^(?:helm|terraform) (?:push|upgrade|install|apply)/,
      'publish',
    ],
    [
      /^curl (?!.*(?:localhost|127\.0\.0\.1)).*(?:-X ?(?:POST|PUT|PATCH|DELETE)|--request (?:POST|PUT)|--data|--upload-file| -[dFT] |codecov\.io)/,
      'publish',
    ],
    [/^(?:docker|docker-compose|podman)(?: |$)/, 'docker'],
    [
      /^(?:sudo|zsh|fish|apt|apt-get|apk|yum|dnf|brew|snap|choco)(?: |$)|^(?:chmod|chown|mv|cp|ln|rm|tar) .* \/(?:usr|opt|etc)\//,
      'root',
    ],
    [/^git (?:clone|init)/, 'clone'],
    [/^git (?:--no-pager )?(?:diff(?:-index|-files)? .*--(?:exit-code|quiet)|status .*(?:--porcelain|-s\b))/, 'diff'],
    [
      /^git (?:checkout|switch|reset|merge|rebase|apply|commit|stash|clean|restore|rm)\b|^(?:sed|perl) (?:.* )?-p?i|^patch /,
      'alter',
    ],
    [/^git (?:submodule|lfs|config)/, 'install'],
    [
      /^\S+ (?:--version|-version|-v|-V|-vV|version)$|^(?:echo|printf|ls|cat|pwd|env|printenv|which|whoami|uname|date|df|du|free|nproc|lscpu|sleep|true|false|:|tree|head|tail|exit|ccache|sccache|type|command|git|read|tee|sort|tr|cut|wc|awk|sed|jq|dirname|basename|find|\[|test (?:-\w|!|\S* (?:!?=|-\w\w))|ps|kill|wait)(?: |$)/,
      'none',
    ],
    [/^(?:cd|pushd|popd|export|unset|source|\.|set|shopt|declare|local|eval|ulimit|trap)(?: |$)/, 'state'],
    [/^(?:mkdir|cp|mv|rm|ln|touch|chmod|tar|unzip|curl|wget)(?: |$)|^(?:ba)?sh(?: -s.*)?$/, 'prepare'],
    [/^(?:shellcheck|actionlint|typos|yamllint|zizmor)(?: |$)/, 'lint'],
    [/^bats /, 'test'],
  ],
  scripts,
  // A check runs many times in one checkout, and Bash cannot start a PowerShell file.
  adapt: (command) =>
    command.replace(/(?<=^[ \t]*|&& )mkdir (?!-)/gm, 'mkdir -p ').replace(/^(?=\S+\.ps1(?: |$))/, 'pwsh '),
  programs: { pwsh: 'pwsh' },
};

async function scripts([program = '']: readonly string[], folder: string, project: Project): Promise<Script[]> {
  const path = program.startsWith('$GITHUB_WORKSPACE/')
    ? posix.normalize(program.slice(18))
    : posix.join(folder, program);
  if (!project.has(path) || /(?:^|\/)(?:gradlew|mvnw|configure)$/.test(path)) return [];
  const text = await project.read(path);
  // Runners have neither shell until a system package brings it.
  const otherShell = /^#!.*\b(zsh|fish)\b/.exec(text)?.[1];
  if (otherShell) return [{ id: path, text: otherShell }];
  // PowerShell is not parsed. Whatever could start a command is given a line of its own.
  if (path.endsWith('.ps1'))
    return [
      {
        id: path,
        text: text
          .replace(/[{}();&|=]/g, '\n')
          .replace(/[^\w\s./:-]|^\s*(?:if|else|elseif|for|while|do|function)\b/gm, ' '),
      },
    ];
  return path.endsWith('.sh') || /^#!.*sh\b/.test(text) ? [{ id: path, text }] : [];
}
