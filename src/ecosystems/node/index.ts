import type { Ecosystem } from '../ecosystem.ts';
import type { Project } from '../project.ts';
import { withJsonKeys } from '../restoring.ts';
import { ci } from './ci.ts';
import { commands } from './commands.ts';
import { conventions } from './conventions.ts';
import { environment } from './environment.ts';
import { restorePackage } from './manifest.ts';
import { output } from './output.ts';
import { entriesIn, readPackage } from './package-json.ts';
import { selection } from './selection/index.ts';

const DEPENDENCY_KEYS = [
  'name',
  'version',
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
  'overrides',
  'resolutions',
];

export const node: Ecosystem = {
  name: 'node',
  ci,
  conventions,
  files: {
    extensions: ['js', 'jsx', 'ts', 'tsx'].flatMap((ending) => [`.${ending}`, `.c${ending}`, `.m${ending}`]),
    configuration: [
      '{jest,vitest,vite,ava,babel,eslint,prettier,xo,playwright,stylelint,nyc}.{config,setup,workspace}.*',
      '.{mocharc,babelrc,swcrc,eslintrc,prettierrc,oxlintrc,nycrc,c8rc,taprc,stylelintrc,xo-config,yarnrc,pnpmfile}*',
      '.{eslintignore,prettierignore,npmrc}',
      '{tsconfig,jsconfig}*.json',
      '{mocha.opts,biome.json,biome.jsonc,node.config.json,turbo.json,nx.json,bunfig.toml,karma.conf.*,setupTests.*}',
      'node_modules/**',
    ],
    tests: ['*.test-d.ts'],
    manifests: { 'package.json': restorePackage },
    dependenciesOnly: { 'package.json': (before, after) => withJsonKeys(before, after, DEPENDENCY_KEYS) },
    lockFiles: /(?:\.lockb|shrinkwrap\.json)$/,
    generated: ['node_modules'],
    isEntryPoint,
  },
  commands,
  output,
  selection,
  source: {
    exitsCleanly: /\bprocess\.(?:exit|reallyExit)\(\s*0?\s*\)|\bexitCode\s*=\s*0/,
    imitatesRunner: /\d+ pass(?:ed|ing)|[#ℹ] pass|\bok \d+ -/,
    touchesRunner:
      /JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|\b(?:assert|Assertion\.prototype)\.\w+\s*=[^=]|\bglobal(?:This)?\.(?:expect|test|it|describe)\s*=[^=]|\bexpect\.(?:extend|addEqualityTesters)\(/,
  },
  environment,
  mutation: { paths: /(?<!\.d)\.[cm]?[jt]sx?$/, load: () => import('./mutation.ts') },
};

async function isEntryPoint(path: string, project: Project): Promise<boolean> {
  const { main, bin, exports } = await readPackage(project);
  return entriesIn({ main, bin, exports }).some(([, target]) => target === path || target === `./${path}`);
}
