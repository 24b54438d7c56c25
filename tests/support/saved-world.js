import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { fastClock } from './clock.js';
import { people } from './github/hub.js';
import { scratchFolder } from './scratch.js';

/** What is not plain data, or is compared by identity, and so is never copied. */
const SHARED = new Set(Object.values(people));
const KEPT = ['server', 'git', 'provider'];

function copy(value, copies) {
  if (typeof value !== 'object' || value === null || SHARED.has(value) || ArrayBuffer.isView(value)) return value;
  if (copies.has(value)) return copies.get(value);
  if (value instanceof Map) return new Map([...value].map(([key, item]) => [key, copy(item, copies)]));
  if (value instanceof Set) return new Set(value);
  if (!Array.isArray(value) && Object.getPrototypeOf(value)?.constructor.name !== 'Object') return value;
  const made = Array.isArray(value) ? [] : {};
  copies.set(value, made);
  for (const [key, item] of Object.entries(value)) made[key] = copy(item, copies);
  return made;
}

const dataOf = (standIn) => Object.fromEntries(Object.entries(standIn).filter(([key]) => !KEPT.includes(key)));

/** Returns a function that puts the world back as it is now, with its clock. */
function restorePoint(world) {
  const { hub, model, git, clock } = world;
  const data = copy([dataOf(hub), dataOf(model), world.inputs], new Map());
  const repository = join(scratchFolder(), 'repository');
  const now = fastClock(clock).now();
  cpSync(git.folder, repository, { recursive: true });
  return () => {
    const [hubData, modelData, inputs] = copy(data, new Map());
    for (const standIn of [hub, model]) for (const key of Object.keys(dataOf(standIn))) delete standIn[key];
    Object.assign(hub, hubData);
    Object.assign(model, modelData);
    Object.assign(world, { inputs, jobs: [] });
    rmSync(git.folder, { recursive: true });
    cpSync(repository, git.folder, { recursive: true });
    clock.skipped += now - fastClock(clock).now();
  };
}

/**
 * For tests of one file that start from the same world, such as one with a proven goal. `create` runs once, and each
 * call gives that world as `create` left it. The model's script is not rewound, so a test sets its own.
 */
export function savedWorld(create) {
  let saved;
  afterAll(async () => (await saved)?.world.close());
  return async () => {
    saved ??= create().then((world) => ({ world, restore: restorePoint(world) }));
    const { world, restore } = await saved;
    restore();
    world[Symbol.dispose] = () => world.endJobs();
    return world;
  };
}
