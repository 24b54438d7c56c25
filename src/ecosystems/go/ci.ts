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
  images: { golang: 'go' },
};
