import { type ConventionRules, type Conventions, capture, isListed, readToml } from '../convention-rules.ts';
import type { Project } from '../project.ts';
import { valueAt } from '../restoring.ts';

const channel = capture(/^(?:channel *= *["']|(?=[\w.-]+\s*$))([\w.-]+)/m);

export const conventions: ConventionRules = {
  manifest: /^Cargo\.toml$/,
  read,
  covers,
  pins: {
    rust: [
      ['rust-toolchain', channel],
      ['rust-toolchain.toml', channel],
    ],
  },
};

async function read(project: Project): Promise<Conventions | undefined> {
  if (!project.has('Cargo.toml')) return undefined;
  const hasMembers = project.files.some((path) => path.endsWith('/Cargo.toml')) && (await workspaceOf(project));
  return {
    from: 'Cargo.toml',
    tools: ['rust'],
    setup: ['cargo fetch'],
    tests: [hasMembers ? 'cargo test --workspace' : 'cargo test'],
  };
}

/** Cargo refuses a crate below a workspace unless it is a member, is excluded or is a workspace itself. */
async function covers(project: Project, folder: string): Promise<boolean> {
  const workspace = await workspaceOf(project);
  if (!workspace || (await workspaceOf(project, `${folder}/Cargo.toml`))) return false;
  return !isListed(valueAt(workspace, ['exclude']), folder);
}

async function workspaceOf(project: Project, path = 'Cargo.toml'): Promise<unknown> {
  return readToml(await project.read(path)).workspace;
}
