import { matches, readAddress } from '../../src/lib/net/hosts.ts';
import { resolveSettings } from '../../src/settings/settings.ts';

test.each([
  ['example.com', 'EXAMPLE.com.:443', true],
  ['example.com', 'a.example.com:443', false],
  ['*.example.com', 'a.b.example.com:443', true],
  ['*.example.com', 'example.com:443', false],
  ['*.example.com', 'badexample.com:443', false],
  ['example.com', 'example.com.bad.test:443', false],
  ['https://Example.com/', 'example.com:8443', true],
  ['example.com:8443', 'example.com:443', false],
  ['bücher.example', 'xn--bcher-kva.example:443', true],
  ['[::1]:8080', '[::1]:8080', true],
])('%s allows %s: %j', (pattern, asked, isAllowed) => {
  expect(matches(readAddress(pattern), readAddress(asked))).toBe(isAllowed);
});

test.each([
  ['network: Setup', ['setup']],
  ['network:\r\n  - setup\r\n  - "*.Example.com"\r\n  - mirror\r\n', ['setup', '*.example.com', 'mirror']],
  ['network: a.example, localhost:5432', ['a.example', 'localhost:5432']],
  ['network: []', []],
  ['network: OFF', false],
])('%j is read', (file, network) => {
  expect(resolveSettings({}, file).network).toEqual(network);
});

test.each([
  ['network: of', 'not `of`'],
  ['network: [example.com/path]', 'not `example.com/path`'],
  ['network: ["*"]', 'not `*`'],
  ['network: [a.example, "off"]', 'not `off`'],
  ['env: [A]\nsetup-env: [A]', 'every command sees it'],
  ['command-limits: { memory: 4000 }', 'sizes such as `4 GB`'],
])('%j is refused by name', (file, words) => {
  expect(() => resolveSettings({}, file)).toThrow(words);
});

test('a list of hosts is refused where no sandbox would hold commands to it', () => {
  expect(() => resolveSettings({ sandbox: 'off' }, 'network: setup')).toThrow('Only the sandbox');
});
