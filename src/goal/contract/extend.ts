import type { Contract } from './contract.ts';

/** Each objective in its author's words, the earliest first. */
export function objectivesOf({ objectives, text }: Contract): string[] {
  return objectives ?? [text];
}

/** One contract that holds both. The first keeps its title, and its limits are not the addition's to set. */
export function extendContract(first: Contract, added: Contract): Contract {
  const objectives = [...new Set([...objectivesOf(first), added.text])];
  const both = <Item>(pick: (contract: Contract) => readonly Item[] | undefined): Item[] => [
    ...new Map(
      [first, added].flatMap((contract) => pick(contract) ?? []).map((item) => [JSON.stringify(item), item]),
    ).values(),
  ];
  const stopIf = both((contract) => contract.stopIf);
  return {
    ...first,
    objectives,
    text: objectives.join('\n\n## Added later\nAll of the above still holds, except where this says otherwise.\n\n'),
    ...(added.file && (added.stories || !first.stories) && { file: added.file, stories: added.stories }),
    ...(added.parallel && { parallel: added.parallel }),
    checks: both(({ checks }) => checks),
    criteria: both(({ criteria }) => criteria),
    stopIf: stopIf.length > 0 ? stopIf : undefined,
    protect: both(({ protect }) => protect),
    mayChange: both(({ mayChange }) => mayChange),
    proposedMayChange: both(({ proposedMayChange }) => proposedMayChange),
  };
}

/** Whether the checks or the rules for paths differ, so that the plan has to be made again. */
export function changesPlan(before: Contract, after: Contract): boolean {
  const planned = ({ checks, protect, mayChange, file, stories }: Contract): string =>
    JSON.stringify([checks, protect, mayChange, file, stories !== undefined]);
  return planned(before) !== planned(after);
}
