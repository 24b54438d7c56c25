import { setTimeout as sleep } from 'node:timers/promises';

export async function until(isSo) {
  while (!isSo()) await sleep(25);
}
