import { firstLine } from '../ci-rules.ts';
import { type ConventionRules, type Conventions, ownFiles, type Place } from '../convention-rules.ts';
import type { Project } from '../project.ts';

export const conventions: ConventionRules = {
  manifest: /^go\.mod$/,
  read,
  pins: {
    go: [
      ['.go-version', firstLine],
      ['go.work', pinnedInModule],
      ['go.mod', pinnedInModule],
    ],
  },
};

export function versionInModule(text: string): string | undefined {
  return (/^toolchain go(\S+)/m.exec(text) ?? /^go (\S+)/m.exec(text))?.[1];
}

/** Before Go 1.21 the line named a version of the language, which says little of the toolchain that builds it. */
function pinnedInModule(text: string): string | undefined {
  const version = versionInModule(text);
  return Number(version?.split('.')[1]?.replace(/\D.*/, '')) >= 21 ? version : undefined;
}

/** `./...` stops at the edge of a module, so each module has its own command. */
function read(project: Project, place: Place): Conventions | undefined {
  if (!project.has('go.mod')) return undefined;
  const isTested = place.isRoot || ownFiles(project, place).some((path) => path.endsWith('_test.go'));
  return { from: 'go.mod', tools: ['go'], setup: ['go mod download'], tests: isTested ? ['go test -v ./...'] : [] };
}
