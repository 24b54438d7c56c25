// A job that is cancelled has only seconds to save its work, so its transcript is uploaded here, after the step.
const { STATE_transcript: path } = process.env;

if (path) {
  const { uploadArtifact } = await import('./artifact.ts');
  const { logText } = await import('../../lib/markdown/escape.ts');
  await uploadArtifact(path).catch((error: unknown) => {
    console.log(logText(`The transcript could not be uploaded: ${String(error)}`));
  });
  process.stdout.write('', () => process.exit());
}

export {};
