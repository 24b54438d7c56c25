import { existsSync } from 'node:fs';
import { copyFile, mkdir, readdir, realpath } from 'node:fs/promises';
import { delimiter, join, resolve } from 'node:path';
import { execa } from 'execa';
import { type Environment, toolVariables } from '../environment/variables.ts';
import { Halt } from '../lib/errors/errors.ts';
import { NAMESPACES } from './sandbox.ts';

const RESTRICTION = 'kernel.apparmor_restrict_unprivileged_userns';

export interface Bubblewrap {
  program: string;
  /** Takes back whatever was changed on the host. */
  undo: () => Promise<unknown>;
}

type Run = (argv: string[], input?: string) => Promise<{ ok: boolean; output: string }>;

/** Finds or fetches bubblewrap and proves that it isolates. The smallest change to the host is tried first. */
export async function setUpBubblewrap(host: Environment, folder: string, isForFork = false): Promise<Bubblewrap> {
  const unavailable = isForFork ? unavailableToFork : unavailableWithWayOut;
  if (process.platform !== 'linux') throw unavailable(`The sandbox needs Linux, and this is ${process.platform}.`);
  await mkdir(folder, { recursive: true });
  const run: Run = async ([file = '', ...args], input = '') => {
    const options = { env: toolVariables(host), extendEnv: false, cwd: folder, input, timeout: 180_000 };
    const result = await execa(file, args, { ...options, reject: false, all: true });
    return { ok: !result.failed, output: (result.all || result.shortMessage || '').trim() };
  };
  const probe = (program: string): ReturnType<Run> =>
    run([program, ...NAMESPACES, '--ro-bind', '/', '/', '--proc', '/proc', '--dev', '/dev', 'true']);

  const onPath = (host.PATH ?? '').split(delimiter).map((place) => resolve(folder, place, 'bwrap'));
  const program = onPath.find((path) => existsSync(path)) ?? (await unpack(run, folder, unavailable));
  const first = await probe(program);
  if (first.ok) return { program, undo: async () => {} };

  // A self-hosted machine is shared and outlives the job, so its security settings are its owner's to change.
  const restricted = (await run(['sysctl', '-n', RESTRICTION])).output === '1';
  if (restricted && host.RUNNER_ENVIRONMENT === 'github-hosted') {
    for (const allow of [allowOneProgram, liftRestriction]) {
      const allowed = await allow(run, program, folder);
      if ((await probe(allowed.program)).ok) return allowed;
      await allowed.undo();
    }
  }
  const remedy = restricted
    ? `AppArmor restricts user namespaces here: allow them for \`bwrap\`, or set \`${RESTRICTION}=0\`.`
    : 'It needs user namespaces, which a container job usually lacks: run the job on the machine itself.';
  throw unavailable(`Bubblewrap cannot start (${first.output}). ${remedy}`);
}

/** Takes the program out of the distribution's signed package, which needs no root and installs nothing. */
async function unpack(run: Run, folder: string, unavailable: (cause: string) => Halt): Promise<string> {
  await mkdir(join(folder, 'lists/partial'), { recursive: true });
  const privateLists = ['-o', `Dir::State::Lists=${join(folder, 'lists')}`, '-o', `Dir::Cache=${folder}`];
  let download = await run(['apt-get', 'download', 'bubblewrap']);
  if (!download.ok) {
    await run(['apt-get', ...privateLists, 'update']);
    download = await run(['apt-get', ...privateLists, 'download', 'bubblewrap']);
  }
  const archive = (await readdir(folder)).find((name) => name.endsWith('.deb'));
  const unpacked = archive ? await run(['dpkg-deb', '-x', archive, 'package']) : download;
  if (archive && unpacked.ok) return join(folder, 'package/usr/bin/bwrap');
  const cause = unpacked.output.split('\n').at(-1);
  const remedy = 'Install the `bubblewrap` package.';
  throw unavailable(`Bubblewrap is not installed and could not be fetched (${cause}). ${remedy}`);
}

/** An AppArmor profile for a private copy of the program, held in the kernel only. */
async function allowOneProgram(run: Run, program: string, folder: string): Promise<Bubblewrap> {
  const copy = join(await realpath(folder), 'bwrap');
  await copyFile(program, copy);
  const profile = `abi <abi/4.0>,\nprofile goalkeeper-${process.pid} "${copy}" flags=(unconfined) {\n  userns,\n}\n`;
  await run(['sudo', '-n', 'apparmor_parser', '--replace', '--skip-cache'], profile);
  return { program: copy, undo: () => run(['sudo', '-n', 'apparmor_parser', '--remove'], profile) };
}

async function liftRestriction(run: Run, program: string): Promise<Bubblewrap> {
  await run(['sudo', '-n', 'sysctl', '-w', `${RESTRICTION}=0`]);
  return { program, undo: () => run(['sudo', '-n', 'sysctl', '-w', `${RESTRICTION}=1`]) };
}

function unavailableToFork(cause: string): Halt {
  const text = `${cause} A fork's code runs only in the sandbox.`;
  return new Halt('sandbox_unavailable', text, undefined, 'Fix the runner, then `/goal resume`.');
}

function unavailableWithWayOut(cause: string): Halt {
  const wayOut =
    "With `sandbox: off` it runs without isolation, and the model's commands can then reach this job's token and key.";
  return new Halt('sandbox_unavailable', `${cause} ${wayOut}`);
}
