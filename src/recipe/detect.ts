import type { Conventions } from '../ecosystems/ecosystem.ts';
import { ECOSYSTEMS } from '../ecosystems/index.ts';
import { projectAt } from '../git/project.ts';
import type { Repository } from '../git/repository.ts';

export interface Detected {
  setup: string;
  checks: string[];
}

/** The repository's own ways of installing and of testing, for each language at its root. */
export async function detect(repository: Repository, commit: string): Promise<Detected> {
  const project = projectAt(repository, commit, await repository.files(commit));
  const answers = await Promise.all(ECOSYSTEMS.map(async (ecosystem) => ecosystem.detect?.(project)));
  const found = withoutNeedlessGuesses(answers.filter((answer) => answer !== undefined));
  const submodules = project.has('.gitmodules') ? ['git submodule update --init --recursive'] : [];
  return {
    setup: [...submodules, ...found.flatMap(({ setup }) => setup ?? [])].join('\n'),
    checks: found.flatMap(({ check }) => check ?? []),
  };
}

function withoutNeedlessGuesses(found: readonly Conventions[]): Conventions[] {
  const isRecognised = found.some(({ unless }) => !unless);
  const kept = found.filter(({ unless }) => unless !== 'other-ecosystem' || !isRecognised);
  const hasCheck = kept.some(({ check, unless }) => check && unless !== 'other-check');
  return kept.filter(({ unless }) => unless !== 'other-check' || !hasCheck);
}
