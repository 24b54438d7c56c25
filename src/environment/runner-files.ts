import { join } from 'node:path';

const SYSTEMS: Partial<Record<string, string>> = { darwin: 'macOS', win32: 'Windows' };

export function runnerFiles(home: string): Record<`GITHUB_${'ENV' | 'PATH' | 'OUTPUT' | 'STEP_SUMMARY'}`, string> {
  return {
    GITHUB_ENV: join(home, '.github-env'),
    GITHUB_PATH: join(home, '.github-path'),
    GITHUB_OUTPUT: join(home, '.github-output'),
    GITHUB_STEP_SUMMARY: join(home, '.github-summary'),
  };
}

/** Private stand-ins for what a workflow's steps expect of a runner. The job's own files are never named. */
export function runnerVariables(folders: Record<'checkout' | 'home' | 'temp', string>): Record<string, string> {
  return {
    ...runnerFiles(folders.home),
    GITHUB_WORKSPACE: folders.checkout,
    RUNNER_TEMP: folders.temp,
    RUNNER_OS: SYSTEMS[process.platform] ?? 'Linux',
    RUNNER_ARCH: process.arch.toUpperCase(),
  };
}

/** The `NAME=value` lines and `NAME<<END` blocks of a `GITHUB_ENV` file. */
export function readAssignments(text: string): [string, string][] {
  const lines = text.split(/\r?\n/);
  const assignments: [string, string][] = [];
  for (let at = 0; at < lines.length; at++) {
    const [, name, operator, rest = ''] = /^(.+?)(=|<<)(.*)$/.exec(lines[at] ?? '') ?? [];
    if (!name) continue;
    const end = operator === '=' ? at : lines.indexOf(rest, at + 1);
    if (end < 0) break;
    assignments.push([name, operator === '=' ? rest : lines.slice(at + 1, end).join('\n')]);
    at = end;
  }
  return assignments;
}
