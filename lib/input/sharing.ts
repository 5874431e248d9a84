import { share } from '../json/share.ts';
import type { Json, JsonObject } from '../json/value.ts';
import { type Bases, basesAfter, requestBase } from '../model/bases.ts';
import { uniform } from '../model/uniform.ts';
import type { Write } from '../model/write.ts';
import { CAUSES, Unreadable } from './damage.ts';
import { isTooDeep } from './limits.ts';

function checkDepth(part: Json, depth: number): void {
  if (isTooDeep(part, depth)) throw new Unreadable(CAUSES.tooDeep);
}

/**
 * Compares a write's bodies with those of the last write to that name, before it passes the write on. What is equal is
 * taken from there, and what is new is refused if it is too deep. It holds bodies in clear, so make one for each batch.
 */
export function sharing(next: { write(write: Write): Write }): typeof next {
  const latest = new Map<string, Bases>();
  return {
    write(parsed) {
      const { request, response, managedFields, object } = parsed;
      // Any base gives the same values, so objects of one name may as well have one.
      const bases = latest.get(object.name) ?? {};
      const write = uniform(parsed);
      if (response) write.response = share(bases.response, response, checkDepth) as JsonObject;
      if (managedFields) write.managedFields = share(bases.managedFields, managedFields, checkDepth) as JsonObject[];
      if (request) write.request = share(requestBase(write, bases), request, checkDepth);
      latest.set(object.name, basesAfter(write, bases));
      return next.write(write);
    },
  };
}
