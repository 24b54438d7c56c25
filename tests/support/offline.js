import { example } from './example.js';
import { World } from './world.js';

/** Settings for tests that reach no host. They save a private network and a Node process for each checkout. */
export const OFFLINE = { '.github/goal.yml': 'network: off\n' };

/** `World.quick` with those settings, unless `files` has its own. */
export const offlineWorld = ({ files = example, ...options } = {}) =>
  World.quick({ ...options, files: { ...OFFLINE, ...files } });
