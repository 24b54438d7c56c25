import { type Ecosystem, keepLines } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { conventions } from './conventions.ts';
import { output } from './output.ts';
import { selection } from './selection.ts';
import { toolchains } from './toolchain.ts';

export const go: Ecosystem = {
  name: 'go',
  ci,
  conventions,
  files: {
    extensions: ['.go'],
    configuration: ['{.golangci.*,go.work}'],
    lockFiles: /go\.(?:mod|sum)$/,
  },
  commands: {
    tools: ['go', 'golangci-lint'],
    pathEndings: ['/main.go'],
    launch: ({ name, operands: [action = '', target] }) =>
      name === 'go' ? { program: `go ${action}`, file: action === 'run' ? target : undefined } : undefined,
    analysers: /^(?:gofmt|golangci-lint|staticcheck|go (?:vet|build))$/,
    testRunners: /^go test$/,
    withTestNames,
  },
  output,
  selection,
  source: {
    exitsCleanly: /\b(?:os|syscall)\.Exit\(\s*0?\s*\)/,
    imitatesRunner: /--- PASS/,
    touchesRunner: /\btesting\.Testing\(\)/,
  },
  environment: {
    pathVariables: /^GOROOT\w*$/,
    settings: /^GO(?:PROXY|NOPROXY|FLAGS|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)$/i,
    versionManagers: ['.goenv'],
    programFolders: ['go/bin'],
    toolchains,
    runnerCaches: /^home\/\.config(?:\/go)?$/,
    bookkeeping: /^\.config\/go\/telemetry$|^\.cache\/go-build\/trim\.txt$/,
    caches: ['go/pkg/mod', '.cache/go-build'],
    mirrors: [{ path: '.config/go/env', filter: keepLines(/^GO(?:PROXY|FLAGS|SUMDB|NOSUMDB|PRIVATE|TOOLCHAIN)=/) }],
    registries: { hosts: ['proxy.golang.org', 'sum.golang.org'], launchers: /\bgo run\b/ },
  },
  mutation: { paths: /\.go$/, load: () => import('./mutation.ts') },
};

/** Without `-v`, go prints the same `ok` for a package that passed and for one that exited before its first test. */
function withTestNames(command: string): string {
  return command.replace(/(?<=(?:^|&& )(?:\w+=\S* )*)go test/g, (call, at: number) => {
    // A quoted pattern, and a substitution that lists packages, pass no option and read no output.
    const rest = command.slice(at).replace(/\$\(go list [^()]*\)|`go list [^`]*`|'[^']*'/g, '');
    return / -v\b| -json|[|>$`]/.test(rest) ? call : `${call} -v`;
  });
}
