import { quote } from '../../lib/text/shell.ts';
import { type ActionCall, type ActionEffect, type CiRules, installs, line, versionOf } from '../ci-rules.ts';

export const ci: CiRules = {
  actions: {
    'actions/setup-python': setupPython,
    'deadsnakes/action': setupPython,
    'astral-sh/setup-uv': setupUv,
    'hynek/setup-cached-uv': setupUv,
    'snok/install-poetry': ({ inputs }) => ({
      tools: [{ name: 'poetry', version: inputs.version }],
      ...(inputs['virtualenvs-in-project'] === 'true' && {
        env: { POETRY_VIRTUALENVS_IN_PROJECT: 'true', VENV: '.venv/bin/activate' },
      }),
    }),
    'abatilo/actions-poetry': installs('poetry', 'poetry-version'),
    'pypa/hatch': installs('hatch'),
    'wntrblm/nox': installs('nox'),
    'pdm-project/setup-pdm': ({ inputs }) => ({
      tools: [
        { name: 'python', version: inputs['python-version'] },
        { name: 'pdm', version: inputs.version },
      ],
    }),
    'pre-commit/action': preCommit,
    'j178/prek-action': ({ inputs }) => ({
      run: line('uvx prek run', inputs['extra-args'] ?? inputs.extra_args ?? '--all-files'),
    }),
    'tox-dev/action-pre-commit-uv': preCommit,
    'astral-sh/ruff-action': ruff,
    'chartboost/ruff-action': ruff,
    'psf/black': ({ inputs }) => ({ run: line('uvx black', inputs.options ?? '--check --diff', inputs.src ?? '.') }),
    'codespell-project/actions-codespell': ({ inputs }) => ({
      run: line(
        'uvx codespell',
        inputs.skip && `--skip ${quote(inputs.skip)}`,
        inputs.ignore_words_list && `-L ${quote(inputs.ignore_words_list)}`,
        inputs.ignore_words_file && `-I ${quote(inputs.ignore_words_file)}`,
        inputs.path,
      ),
    }),
    'hynek/build-and-inspect-python-package': ({ inputs }) => ({
      run: line('uv build', inputs.path && quote(inputs.path)),
    }),
  },
  images: { python: 'python' },
  adapt: (script) =>
    script
      // With these options, the tests would see the copy of the source that setup installed, or that another job built.
      .replace(/(?<=\b[tn]ox\b.*) --(?:skip-pkg-install\b|no-install\b|installpkg[ =](?:\$\(.*?\)|`.*?`|\S)+)/g, '')
      // A bare `tox` runs the environments of every version, unless its plugin for GitHub chooses some.
      .replace(/^(?:python3? -m )?tox(?: run)?(?: -v+| --skip-[\w=-]+)*$/gm, 'GITHUB_ACTIONS=true $&')
      // Jobs share one checkout here, so one must not remove another's packages.
      .replaceAll('uv sync', 'uv sync --inexact'),
};

async function setupPython(call: ActionCall): Promise<ActionEffect> {
  const fromManifest = (text: string): string | undefined => /^(?:requires-)?python *= *["']([^"']+)/m.exec(text)?.[1];
  return { tools: [{ name: 'python', version: await versionOf(call, 'python', fromManifest) }] };
}

function setupUv({ inputs }: ActionCall): ActionEffect {
  const version = inputs['python-version'];
  const isActivated = inputs['activate-environment'] === 'true';
  return {
    tools: [...(version ? [{ name: 'python', version }] : []), { name: 'uv', version: inputs.version }],
    ...(isActivated && { run: 'uv venv --allow-existing\necho "$PWD/.venv/bin" >> "$GITHUB_PATH"' }),
  };
}

function ruff({ inputs }: ActionCall): ActionEffect {
  const version = /^\d[\d.]*$/.test(inputs.version ?? '') ? `@${inputs.version}` : '';
  return { run: line(`uvx ruff${version}`, inputs.args ?? 'check', inputs.src) };
}

function preCommit({ inputs }: ActionCall): ActionEffect {
  return { tools: [{ name: 'pre-commit' }], run: line('pre-commit run', inputs.extra_args ?? '--all-files') };
}
