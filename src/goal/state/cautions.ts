import type { Goal } from './goal.ts';

export function withCaution(goal: Goal, { text, topic }: { text: string; topic?: string }): Goal {
  const { cautions = [], cautionTopics = [] } = goal;
  if (cautions.includes(text)) return goal;
  const noted = { ...goal, cautions: [...cautions, text] };
  return topic ? { ...noted, cautionTopics: [...cautionTopics, { topic, text }] } : noted;
}

export function withoutCautions(goal: Goal, topic: string): Goal {
  const { gone = [], kept } = Object.groupBy(goal.cautionTopics ?? [], (one) =>
    one.topic === topic ? 'gone' : 'kept',
  );
  const cautions = goal.cautions?.filter((text) => !gone.some((one) => one.text === text));
  return gone.length > 0 ? { ...goal, cautions, cautionTopics: kept } : goal;
}
