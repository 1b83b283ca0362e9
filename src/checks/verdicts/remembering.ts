const MOST = 256;

/** A small store for what was worked out from a tree, which never changes. A failure is not kept. */
export function remembering<T>(): (question: unknown, work: () => Promise<T>) => Promise<T> {
  const answers = new Map<string, T>();
  return async (question, work) => {
    const key = JSON.stringify(question);
    const answer = answers.get(key) ?? (await work());
    if (answers.size >= MOST) answers.clear();
    answers.set(key, answer);
    return answer;
  };
}
