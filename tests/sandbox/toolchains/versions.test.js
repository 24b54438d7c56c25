import { load } from 'js-yaml';
import { TOOLCHAINS } from '../../../src/sandbox/toolchains/catalog.ts';
import { latestThatFits, nearest, readWanted, versionsIn } from '../../../src/sandbox/toolchains/versions.ts';

test.each([
  ['node', '20', 'v20.11.1', 'v22.0.0'],
  ['node', 'v20.x', 'v20.11.1', 'v21.0.0'],
  ['node', 'lts/*', 'v22.3.0', 'v23.1.0'],
  ['node', 'lts/Iron', 'v20.3.0', 'v22.1.0'],
  ['pnpm', '9.1.0+sha512.abc', '9.1.0', '9.1.1'],
  ['yarn', 'berry', '4.5.0', '1.22.22'],
  ['python', '3.10', 'Python 3.10.4', 'Python 3.1.0'],
  ['python', '>=3.9,<3.12', 'Python 3.11.7', 'Python 3.12.0'],
  ['python', '~=3.9', 'Python 3.13.0', 'Python 3.8.1'],
  ['poetry', '==1.8.*', 'Poetry (version 1.8.3)', 'Poetry (version 2.0.0)'],
  ['go', '^1.22', 'go version go1.26.8 linux/amd64', 'go version go1.21.0 linux/amd64'],
  ['java', '8', '1.8.0_392', '18.0.1'],
  ['java', '1.8', '1.8.0_392', '11.0.2'],
  ['java', 'temurin-21', '21', '25.0.1'],
  ['ruby', 'ruby-3.3', 'ruby 3.3.0p0 (2023-12-25)', 'ruby 3.2.0'],
  ['dotnet', '8.0.x', '6.0.100 [/sdk]\n8.0.404 [/sdk]', '9.0.100 [/sdk]'],
])('%s %s is met by %j and not by %j', (name, version, ...outputs) => {
  const tool = TOOLCHAINS.get(name);
  const fits = (output) => latestThatFits(versionsIn(tool, output), readWanted(tool, version)) !== undefined;
  expect(outputs.map(fits)).toEqual([true, false]);
});

test.each([
  ['8', ['25.0.1', '11.0.2', '17.0.1'], [], '11.0.2'],
  ['3.4.3', ['3.3.0'], ['3.4.1', '3.4.8', '4.0.2'], '3.4.8'],
  ['3.4.3', ['3.4.1'], ['3.4.8'], '3.4.1'],
  ['8.3', ['8.2.1'], ['8.1.0', '8.5.4', '8.5.9'], '8.5.9'],
  ['3.15', ['3.11.7'], ['3.13.1', '3.14.2'], '3.14.2'],
  ['99', ['2.39.5'], ['2.50.0'], '2.39.5'],
  ['99', [], ['1.9.0', '2.50.0'], '2.50.0'],
])('the nearest to %s, with %j here and %j to download, is %s', (version, here, others, expected) => {
  expect(nearest(here, others, readWanted({}, version))).toBe(expected);
});

test("each tool's step is one step of a workflow", () => {
  const steps = [...TOOLCHAINS.values()].flatMap(({ step }) =>
    ['', '1.2'].flatMap((version) => load(`- ${step(version)}`)),
  );
  const isStep = ({ uses, run }) => /^\S+\/\S+@\S+$/.test(uses) || typeof run === 'string';
  expect([steps.length, steps.filter((step) => !isStep(step))]).toEqual([TOOLCHAINS.size * 2, []]);
});

test('a version is handed to installers in their own spelling, and other text never is', () => {
  const read = (version) => readWanted(TOOLCHAINS.get('uv'), version)?.variables;
  expect(read('0.5.x')).toEqual({
    VERSION: '0.5',
    RANGE: '>=0.5.0 <0.6.0-0',
    BOUNDS: '>=0.5.0,<0.6.0',
    LOWEST: '0.5.0',
  });
  expect([read('0.5.1').BOUNDS, read('latest').BOUNDS]).toEqual(['==0.5.1', '']);
  expect(['$(id)', 'someone/else', 'npm:other', '--pre'].map(read)).toEqual(Array(4).fill(undefined));
});
