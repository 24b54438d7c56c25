import type { CommandRules } from '../ecosystem.ts';

export const commands: CommandRules = {
  tools: ['go', 'golangci-lint'],
  pathEndings: ['/main.go'],
  launch: ({ name, operands: [action = '', target] }) =>
    name === 'go' ? { program: `go ${action}`, file: action === 'run' ? target : undefined } : undefined,
  analysers: /^(?:gofmt|golangci-lint|staticcheck|go (?:vet|build))$/,
  testRunners: /^go test$/,
  withTestNames,
};

/** Without `-v`, go prints the same `ok` for a package that passed and for one that exited before its first test. */
function withTestNames(command: string): string {
  return command.replace(/(?<=(?:^|&& )(?:\w+=\S* )*)go test(?![\s\S]*(?: -v\b| -json|[|>$`]))/g, 'go test -v');
}
