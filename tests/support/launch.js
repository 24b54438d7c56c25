// Starts the built action, given as the first argument, on the clock that the second describes.
import { pathToFileURL } from 'node:url';
import { fastClock, sharedTime } from './clock.js';

const { clock, timeoutSpeed } = JSON.parse(process.argv[3]);
const { runAction } = await import(pathToFileURL(process.argv[2]));
await runAction(fastClock(sharedTime(clock), timeoutSpeed));
