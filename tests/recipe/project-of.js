/** The view of a commit that holds these files. A value that is not text is written as JSON. */
export function projectOf(files) {
  const read = async (path) => (typeof files[path] === 'object' ? JSON.stringify(files[path]) : (files[path] ?? ''));
  return { files: Object.keys(files), has: (path) => Object.hasOwn(files, path), read };
}
