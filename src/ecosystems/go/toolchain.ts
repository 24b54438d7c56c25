import { fromGoModule, type Toolchain } from '../toolchain.ts';

const lint = fromGoModule('github.com/golangci/golangci-lint$major/cmd/golangci-lint');

export const toolchains: readonly Toolchain[] = [
  {
    name: 'go',
    action: 'actions/setup-go',
    probe: 'go version',
    spell: (version) => version.replace(/^go|^oldstable$/, ''),
    installations: ['"$RUNNER_TOOL_CACHE"/go/*/*', '"$ASDF_DATA_DIR"/installs/golang/*/go'],
    homeVariable: 'GOROOT',
    // Since 1.21, each release is a module that any later Go can fetch. A proxy need not list them all.
    releases: `echo "$LOWEST"; go list -m -versions golang.org/toolchain | grep -oE 'go[0-9]+\\.[0-9]+\\.[0-9]+' || true`,
    install: 'root=$(GOTOOLCHAIN="go$RELEASE" go env GOROOT)\ncp -R "$root/." "$TOOL"',
  },
  {
    name: 'golangci-lint',
    action: 'golangci/golangci-lint-action',
    ...lint,
    install: `case $LOWEST in 1.*) major= ;; *) major=/v2 ;; esac${lint.install}`,
  },
];
