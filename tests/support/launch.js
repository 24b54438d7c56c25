// Starts the built action, given as the first argument, on the clock that the second describes.
import { pathToFileURL } from 'node:url';
import { fastClock } from './clock.js';

const { runAction } = await import(pathToFileURL(process.argv[2]));
await runAction(fastClock(JSON.parse(process.argv[3])));
