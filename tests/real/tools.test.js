// Real runtimes and packages, from conda-forge and Debian's archive, in the sandbox and with the network closed.
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { withRecipe } from '../support/recipe.js';

const packages = (...names) => names.map((name) => ({ name, isPackage: true }));

const CASES = {
  databases: {
    tools: [
      { name: 'postgresql', version: '16' },
      { name: 'mysql-server', version: '8' },
      { name: 'redis-server', version: '5' },
    ],
    command: 'postgres -V && psql -V && mysqld -V && mysql -V && redis-server -v',
    prints: /PostgreSQL\) 16\.[\s\S]*mysqld +Ver 8\.[\s\S]*mysql +Ver 8\.[\s\S]*Redis server/,
    notes: [expect.stringContaining('`redis-server 5` could not be installed, so redis-server 6.')],
  },
};

test.each(Object.keys(CASES))(
  '%s',
  async (title) => {
    const { tools, files, command, prints, notes = [] } = CASES[title];
    await using project = await withRecipe({ tools, files, network: false, allowList: new AllowList([], true) });
    project.limits.seconds = 600;
    const { failure, say, ...result } = await project.open();
    expect(failure).toBeUndefined();
    expect({ notes: result.notes, output: await say(command) }).toEqual({
      notes,
      output: expect.stringMatching(prints),
    });
  },
  900_000,
);
