import { simpleCommands } from '../../src/lib/text/shell.ts';

test.each([
  ['a "b; c" && d | e > out # f', [['a', 'b; c'], ['d'], ['e']]],
  ['if a; then X=1 b \\\n -c; fi', [['a'], ['b', '-c']]],
  [
    'echo $(ls src)',
    [
      ['echo', '$(ls src)'],
      ['ls', 'src'],
    ],
  ],
  ['echo "unclosed', undefined],
])('the simple commands of %j', (script, words) => {
  expect(simpleCommands(script)?.map((command) => command.words)).toEqual(words);
});
