import { type Toolchain, uses } from '../toolchain.ts';

export const toolchains: readonly Toolchain[] = [
  {
    name: 'go',
    step: uses('actions/setup-go@v6', 'go-version'),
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
    step: (version) =>
      `{ uses: golangci/golangci-lint-action@v9, with: { install-only: true, version: ${version ? `v${version}` : 'latest'} } }`,
    conda: ['golangci-lint'],
  },
];
