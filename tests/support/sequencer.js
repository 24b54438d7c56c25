import { statSync } from 'node:fs';
import Sequencer from '@jest/test-sequencer';

const SLOWEST_FIRST = [/-runners\.slow|walk\.slow|crash\.slow/, /\.slow\./, /./];
const rank = ({ path }) => SLOWEST_FIRST.findIndex((kind) => kind.test(path));

/** A clean clone has no timings, and a slow file that starts last leaves the other workers idle. */
export default class extends Sequencer {
  sort(files) {
    return files.toSorted((a, b) => rank(a) - rank(b) || statSync(b.path).size - statSync(a.path).size);
  }
}
