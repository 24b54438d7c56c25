import { Publisher } from '../../src/bot/outbound/publisher.ts';
import { Secrets } from '../../src/text/secrets.ts';
import { aGoal } from '../support/goals.js';

test('publishing returns what is on show, and leaves the goal that it was given alone', async () => {
  const goal = aGoal();
  const before = structuredClone(goal);
  const bot = {
    secrets: new Secrets([]),
    site: { url: 'http://127.0.0.1/example/shop', runUrl: 'http://127.0.0.1/run', command: '/goal' },
    poster: { postOnce: async (_place, key, body) => ({ id: 5, body: `<!-- goalkeeper:${key} -->\n${body}` }) },
    emit: ({ text }) => expect(text).toBeUndefined(),
  };
  expect(await new Publisher(bot).publish(goal, async () => {})).toMatchObject({ display: { card: 5 } });
  expect(structuredClone(goal)).toEqual(before);
});
