// Code whose mutants would be equivalent, would hang, or would ask for a test that nobody should write.
import { assignedName, BLOCK, calledName, calleeOf, IF, isSequence, TERNARY } from './syntax.ts';
import { ancestor, is, type Node, parts } from './tree.ts';

const NOT_CODE =
  /^(Import|Package|Use)(Decl|Statement|Clause)|^(Decorator|(Marker)?Annotation|AssertStatement)$|Type$|^Type(Def|Decl|Item|Annotation|Alias|Arg|Param)/;
const LOGGER = /(^|[.:])_*(console|s?log|logging|logrus|\w*logger|tracing|warnings)(\(\))?\s*(\??\.|::)/i;
const PRINTER =
  /^((this\.|self\.)?(log|debug|warn)|print|(e?print(ln)?|trace|debug|info|warn|error|dbg)!|fmt\.Print\w*|System\.(out|err)\.\w+)$|\.printStackTrace$/;
const ERROR_MAKER = /(Error|Exception|Warning|Errorf|^Err|^panic|^(panic|bail|anyhow|unreachable|todo)!)$/;
const TAKES_MESSAGE =
  /^(expect|(with_)?context|fail|error|invariant|assert\w*|require\w*|check[A-Z]\w*|Wrapf?|Fatalf?)$/;
const TUNING = /capacity|buf(fer)?_?(size|len)|(chunk|cache)_?size|timeout|sleep|^(make|reserve|new StringBu\w+)$/i;

export function isLog(node: Node | undefined): boolean {
  if (is(node, /^Expr(ession)?Statement$/)) return isLog(parts(node)[0]);
  const callee = calleeOf(node);
  return LOGGER.test(callee.slice(0, 80)) || PRINTER.test(callee);
}

function onlyLogs(node: Node): boolean {
  if (!is(node, IF)) return false;
  const branches = parts(node).filter((part) => is(part, BLOCK) || is(part, /Statement$/) || is(part, IF));
  const statements = branches.flatMap((branch) => (is(branch, BLOCK) ? parts(branch) : [branch]));
  return statements.every((statement) => isLog(statement) || onlyLogs(statement));
}

function isMessage(node: Node): boolean {
  if (is(node.parent, /^(Throw|Raise)Statement$/)) return true;
  if (ERROR_MAKER.test(calledName(node)) || calleeOf(node) === 'errors.New') return true;
  const isNamedSo = /(^|[._])(msg|err|error|err(or)?_?(msg|message)|help|description)$/i.test(assignedName(node));
  return (isNamedSo || TAKES_MESSAGE.test(calledName(node.parent?.parent))) && isSequence(node);
}

/** Nothing in this node is mutated, in any language. */
export function isExcluded(node: Node): boolean {
  return is(node, NOT_CODE) || isLog(node) || onlyLogs(node) || isMessage(node) || isTuning(node);
}

/** A capacity or a delay, or a statement that only sets one. */
function isTuning(node: Node): boolean {
  if (is(node, /^Expr(ession)?Statement$/))
    return /^(sleep|reserve|ensureCapacity|grow)$/i.test(calledName(parts(node)[0]));
  const isPlainNumber = node.text.length < 80 && /^\d[\d\s_*<.L]*(time\.\w+)?$/.test(node.text);
  if (isPlainNumber && TUNING.test(assignedName(node))) return true;
  const callee = calleeOf(node.parent?.parent);
  return (
    node.start > (node.parent?.start ?? 0) && !node.text.includes('{') && TUNING.test(callee.split('.').at(-1) ?? '')
  );
}

/** In a minimum, a maximum, a clamp or an absolute value, both branches agree at the boundary. */
export function agreesAtBoundary(comparison: Node): boolean {
  const choice = ancestor(comparison, /^(If|Conditional|Ternary)|Statement$/);
  if (!choice?.parent || !(is(choice, IF) || is(choice, TERNARY))) return false;
  const scope = (is(choice, TERNARY) ? choice : ancestor(choice, BLOCK)) ?? choice;
  const nearby = scope.text.slice(choice.start - scope.start, choice.end - scope.start + 300);
  const rest = nearby.replace(comparison.text, '#');
  const [left = '', , right = ''] = comparison.children.map(({ text }) => text.replace(/[^\w\s]/g, '\\$&'));
  if (/^0(\.0)?$/.test(comparison.children[2]?.text ?? '') && new RegExp(`-${left}(?!\\w)`).test(rest)) return true;
  const standsAlone = (value: string): boolean =>
    new RegExp(`(^|return|else|[=?:{}])\\s*${value}\\s*($|[;:}]|= |if |else )`, 'm').test(rest);
  return standsAlone(left) && standsAlone(right);
}

/** Whether the statement moves a loop towards its end, so that the loop would hang without it. */
export function drivesLoop(statement: Node): boolean {
  const loop = ancestor(statement, /^(While|Do|For|Loop)(Statement|Expression)$/);
  const target = /^[\w.]+(?=\s*([-+*/]?=|\+\+|--))/.exec(statement.text)?.[0];
  if (!loop || !target) return false;
  const header = parts(loop).filter((part) => is(part, /^(Binary|Parenthesized|Variable|Identifier)/));
  return !is(loop.children[2], /^in$/) && header.some(({ text }) => text.split(/[^\w.]+/).includes(target));
}
