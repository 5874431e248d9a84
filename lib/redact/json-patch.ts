import { CAUSES, Unreadable } from '../input/damage.ts';
import { MAX_DEPTH } from '../input/limits.ts';
import { isIndex } from '../json/path.ts';
import { rewriteItems, rewriteMembers } from '../json/rewrite.ts';
import { equal, isObject, itemsOf, type Json, own } from '../json/value.ts';
import { hashAll, redactBody, redactText } from './body.ts';
import { redactKey, redactPointer } from './keys.ts';
import type { Policy } from './policy.ts';

/** The object that came of a patch. */
export interface Result {
  clear: Json;
  redacted: Json;
}

const VALUELESS_MEMBERS = ['op', 'path', 'from'];
/** An index does not tell a variable's name, or the flag before an argument. */
const VARIABLE_VALUE = /\/\w*(env|headers)\w*\/\d+\/value$/i;
const ARGUMENT = /\/\w*(args|command)\/(\d+|-)$/i;

/** More lenient than the server, since a refused patch is logged too. */
const stepsOf = (pointer: string): string[] =>
  pointer
    .split('/')
    .filter((step) => step !== '')
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

const childOf = (node: Json | undefined, step: string): Json | undefined =>
  Array.isArray(node) ? node.at(step === '-' ? -1 : Number(step)) : own(node, step);

/** Gives each value the spelling that it has in the result, or else the one that it would have at its place. */
export function redactJsonPatch(operations: Json[], policy: Policy, result: Result | undefined): Json[] {
  // The server refuses a malformed operation, but logs it, and there is no telling what its values are.
  const redactStray = (value: Json): Json =>
    policy.data || policy.paths.length > 0 ? hashAll(value, policy.hash) : redactBody(value, policy);
  return rewriteItems(operations, (operation) => {
    const pointer = own(operation, 'path');
    if (!isObject(operation) || typeof pointer !== 'string') return redactStray(operation);
    return rewriteMembers(operation, (value, key) => {
      if (key !== 'value')
        return VALUELESS_MEMBERS.includes(key) && typeof value === 'string'
          ? redactPointer(value, policy)
          : redactStray(value);
      const steps = stepsOf(pointer);
      if (steps.length > MAX_DEPTH) throw new Unreadable(CAUSES.tooDeep);
      const spelled = result && spelledIn(result, steps, value, policy);
      if (spelled !== undefined) return equal(spelled, value) ? value : spelled;
      const isInDoubt =
        typeof value === 'string' && (VARIABLE_VALUE.test(pointer) || (ARGUMENT.test(pointer) && value[0] !== '-'));
      if (isInDoubt && policy.credentials) return redactText(value, 'secret-variable', policy);
      return steps.reduce(
        (found, step) => (Array.isArray(found) ? found[0] : own(found, redactKey(step, policy))) as Json,
        redactBody(inContext(steps, value, result?.clear), policy),
      );
    });
  });
}

/** Nothing, if the result does not have the value there. */
function spelledIn({ clear, redacted }: Result, steps: string[], value: Json, policy: Policy): Json | undefined {
  const path = [...steps];
  if (!equal(path.reduce(childOf, clear), value)) {
    // Other operations may have shifted the list since.
    const list = itemsOf(path.slice(0, -1).reduce(childOf, clear));
    if (!list.includes(value) || list.indexOf(value) !== list.lastIndexOf(value)) return undefined;
    path[path.length - 1] = `${list.indexOf(value)}`;
  }
  return path.map((step) => redactKey(step, policy)).reduce(childOf, redacted);
}

/** The value at the end of its steps, with what the result has beside it that says what it is: a kind or a name. */
function inContext([step, ...rest]: string[], value: Json, node: Json | undefined): Json {
  if (step === undefined) return value;
  const inner = inContext(rest, value, childOf(node, step));
  if (!isObject(node) && isIndex(step)) return [inner];
  const labels = ['kind', 'name', 'key'].filter((label) => typeof own(node, label) === 'string');
  return { ...Object.fromEntries(labels.map((label) => [label, own(node, label) as Json])), [step]: inner };
}
