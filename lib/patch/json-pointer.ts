import { type Json, own, textAt } from '../json/value.ts';

/** RFC 6901: the steps of a pointer, or undefined if it is none. */
export function parsePointer(pointer: string): string[] | undefined {
  if (pointer !== '' && !pointer.startsWith('/')) return undefined;
  const steps = pointer.split('/').slice(1);
  return pointer.includes('~') ? steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~')) : steps;
}

export function formatPointer(steps: readonly (string | number)[]): string {
  return steps.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/** The steps to what an operation of a JSON patch acts on. */
export const targetOf = (operation: Json | undefined): string[] => parsePointer(textAt(operation, 'path') ?? '') ?? [];

export const stepInto = (node: Json | undefined, step: string): Json | undefined =>
  Array.isArray(node) ? node[Number(step)] : own(node, step);
