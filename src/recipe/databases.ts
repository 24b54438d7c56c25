import type { Recipe } from '../goal/state/recipe.ts';

/** An entry of a job's `services`, with its expressions filled in. */
export interface ServiceContainer {
  /** The entry's key, which is the server's host name for a job in a container. */
  name: string;
  image: string;
  env: Record<string, string>;
  /** As written: `5432`, `5433:5432` or `5432/tcp`. */
  ports: string[];
}

/** The tools and the service that stand in for a container, if its image is a database that can run here. */
export function databaseFor(
  _container: ServiceContainer,
  _from: string,
): Pick<Recipe, 'tools' | 'services'> | undefined {
  return undefined;
}
