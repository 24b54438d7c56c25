import type { Screenshot, Screenshots } from '../../agents/images.ts';
import { GitError } from '../../git/git.ts';
import { readImage } from '../../goal/state/images/image-file.ts';
import type { KeepPictures } from '../../goal/state/images/pictures.ts';
import { isKept, LEFT_OUT, type ThreadImage } from '../../goal/state/images/thread-images.ts';
import { imageLabel } from '../../lib/text/attachments.ts';
import type { GoalRun } from '../run.ts';

/** The thread's images as an agent takes them. Each is read from the state once. */
export function screenshotsOf({ state, repository }: Pick<GoalRun, 'state' | 'repository'>): Screenshots {
  const known = new WeakMap<ThreadImage, Promise<Screenshot>>();
  const open = async (stored: ThreadImage): Promise<Screenshot> => {
    const file = isKept(stored) ? readImage(await repository.bytes(['cat-file', 'blob', stored.blob])) : stored.leftOut;
    const origin = { label: imageLabel(file === 'elsewhere' ? undefined : stored.id), by: stored.by };
    return typeof file === 'string' ? { ...origin, leftOut: LEFT_OUT[file] } : { ...origin, image: file.image };
  };
  const openOnce = (stored: ThreadImage): Promise<Screenshot> => {
    const screenshot = known.get(stored) ?? open(stored);
    known.set(stored, screenshot);
    return screenshot;
  };
  return {
    load: () => Promise.all((state.goal.images ?? []).map(openOnce)),
    caution: (text) => state.apply({ type: 'caution_noted', text }),
  };
}

/** Stores the verifier's pictures. A server that refuses them stops nothing, and a parallel step has no report to show them in. */
export function pictureKeeper({ state, store, host }: Pick<GoalRun, 'state' | 'store' | 'host'>): KeepPictures {
  return async (files) => {
    // A fork's author would choose what this repository shows.
    if (state.goal.parent || state.goal.fork) return undefined;
    return store.addPictures(state.goal.id, files).catch((error: unknown) => {
      if (!(error instanceof GitError)) throw error;
      host.emit({ type: 'warning', text: error.message });
      state.apply({ type: 'caution_noted', text: "The verifier's pictures could not be stored. The log says why." });
      return undefined;
    });
  };
}
