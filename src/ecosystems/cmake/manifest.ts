/** One command of a CMake file. */
interface CMakeCommand {
  start: number;
  end: number;
  /** The command's name in lower case, then its arguments. */
  words: string[];
}

const TOKEN = /#?\[(=*)\[[\s\S]*?\]\1\]|#.*|"(?:\\[\s\S]|[^"\\])*"|[()]|(?:\\.|[^\s()#"\\])+/g;

/** The worker's sources and targets, with the baseline's tests and no others. */
export function restoreCMakeLists(before: string, after: string): string {
  const old = callsIn(before);
  const now = callsIn(after);
  const missing = old.filter(setsTests);
  const take = (matches: (call: CMakeCommand) => boolean): CMakeCommand | undefined => {
    const index = missing.findIndex(matches);
    return index === -1 ? undefined : missing.splice(index, 1)[0];
  };
  const changed = now.filter((call) => setsTests(call) && !take(({ words }) => String(words) === String(call.words)));
  // The files of new tests are taken away for the baseline's tests, and CMake refuses a program without its files.
  const newPrograms = now
    .filter(({ words: [name, , ...files] }) => name === 'add_executable' && files.some(isTestSource))
    .map(subjectOf)
    .filter((target) => !old.some((call) => subjectOf(call) === target));
  let restored = '';
  let position = 0;
  for (const call of now) {
    if (!changed.includes(call) && (setsTests(call) || !newPrograms.includes(subjectOf(call)))) continue;
    const original = take((other) => other.words[0] === call.words[0] && subjectOf(other) === subjectOf(call));
    restored += after.slice(position, call.start) + (original ? before.slice(original.start, original.end) : '');
    position = call.end;
  }
  // A command may stand in a loop or a condition, so one that is gone has no place to go back to.
  return missing.length > 0 ? before : restored + after.slice(position);
}

function callsIn(text: string): CMakeCommand[] {
  const calls: CMakeCommand[] = [];
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const last = calls.at(-1);
    if (token.startsWith('#')) continue;
    if (token === '(') depth++;
    else if (token === ')') depth = Math.max(0, depth - 1);
    else if (depth > 0) last?.words.push(token);
    else calls.push({ start: index, end: index, words: [token.toLowerCase()] });
    if (last && token === ')') last.end = index + 1;
  }
  return calls;
}

/** Projects wrap `add_test` in functions of their own, which are named alike. */
function setsTests({ words: [name = '', first = ''] }: CMakeCommand): boolean {
  return /(?:^|_)(?:[cg]|doc|unit)?test(?:s|ing)?(?:_|$)/.test(name) || (name === 'set_property' && first === 'TEST');
}

function isTestSource(path: string): boolean {
  return /(?:^|[/_"-])tests?[/_.-]|Tests?\./.test(path);
}

/** The test or the target that a command is about. */
function subjectOf({ words: [, first, second] }: CMakeCommand): string | undefined {
  return /^(?:NAME|TEST|TARGET)$/.test(first ?? '') ? second : first;
}
