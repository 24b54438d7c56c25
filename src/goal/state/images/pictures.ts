import * as z from 'zod';

/** Goalkeeper names the stored files itself, so that nothing of a command's choosing is in a path or a link. */
const fileSchema = z.string().regex(/^\d+-(?:old|new)\.(?:png|jpeg|gif|webp)$/);

/** What the verifier's comparisons saved under one name on each side, as files of a commit that is on the server. */
export const picturesSchema = z.object({
  commit: z.string().regex(/^[\da-f]+$/),
  pairs: z.array(z.object({ name: z.string(), before: fileSchema.optional(), after: fileSchema.optional() })),
});
export type Pictures = z.infer<typeof picturesSchema>;

/** Pushes blobs under their names, and returns the commit that holds them, unless that fails. */
export type KeepPictures = (files: readonly (readonly [name: string, blob: string])[]) => Promise<string | undefined>;
