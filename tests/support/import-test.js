/** A transform that leaves the import of a test file to `environment.js`. */
export default { process: (_, path) => ({ code: `await importTest(${JSON.stringify(path)});` }) };
