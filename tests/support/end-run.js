import { apiError } from './model/server.js';

/** A reply that ends the run with no checkpoint, for a test that only looks at what the model was asked. */
export const endRun = apiError(401, 'invalid_api_key', 'The key was revoked.');
