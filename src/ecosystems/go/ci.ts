import { type CiRules, line, versionOf } from '../ci-rules.ts';
import { versionInModule } from './conventions.ts';

export const ci: CiRules = {
  actions: {
    'actions/setup-go': async (call) => ({
      tools: [{ name: 'go', version: await versionOf(call, 'go', versionInModule) }],
    }),
    'golangci/golangci-lint-action': ({ inputs }) => ({
      tools: [{ name: 'go' }, { name: 'golangci-lint', version: inputs.version }],
      run: inputs['install-only'] === 'true' ? undefined : line('golangci-lint run', inputs.args),
      folder: inputs['working-directory'],
    }),
    'dominikh/staticcheck-action': ({ inputs }) => ({
      run: `go run honnef.co/go/tools/cmd/staticcheck@${inputs.version ?? 'latest'} ./...`,
      folder: inputs['working-directory'],
    }),
    'golang/govulncheck-action': ({ inputs }) => ({
      run: line('go run golang.org/x/vuln/cmd/govulncheck@latest', inputs['go-package'] ?? './...'),
      folder: inputs['work-dir'],
    }),
  },
  roles: [
    [/^goreleaser(?! check| build|.*--snapshot)|^goveralls|^ko (?:build|publish)/, 'publish'],
    [/^go (?:env(?! -w)|version|list)\b/, 'none'],
    [/^go (?:install \S+@|install (?:-\S+ )*\w+\.\w+\/|install tool|mod download|get|env -w)/, 'install'],
    [/^go tool cover/, 'report'],
    [/^go test .*-(?:fuzz[ =]|run[ =](?:\^\$|XXX|NONE).*-bench)/i, 'benchmark'],
    [/^go (?:fmt|fix|generate|mod (?:tidy(?!.*-diff)|vendor))|^(?:gofmt|goimports|gofumpt) .*-w\b/, 'rewrite'],
    [/^(?:go|richgo) test|^(?:gotestsum|ginkgo)\b/, 'test'],
    [
      /^go (?:vet|mod (?:verify|tidy))|^(?:gofmt|goimports|gofumpt|golangci-lint|staticcheck|govulncheck|revive)\b|^go run \S+\/(?:staticcheck|govulncheck)@/,
      'lint',
    ],
    [/^go (?:build|install)/, 'build'],
  ],
  programs: { go: 'go', gofmt: 'go', 'golangci-lint': 'golangci-lint' },
  images: { golang: 'go' },
};
