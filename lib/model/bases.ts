import type { Json } from '../json/value.ts';
import type { Write } from './write.ts';

/** The earlier bodies that those of an object's next write will be most like. */
export interface Bases {
  response?: Json;
  managedFields?: Json;
  patch?: Json;
}

/** A `Scale` would make a poor base for the whole object that follows it. */
const responseBase = ({ subresource, response }: Write, bases: Bases): Json | undefined =>
  (subresource !== 'scale' && response) || bases.response;

/** A create or an update is most like its own response, and a patch like the patch before. */
export const requestBase = (write: Write, bases: Bases): Json | undefined =>
  write.verb === 'patch' ? bases.patch : responseBase(write, bases);

export const basesAfter = (write: Write, bases: Bases): Bases => ({
  response: responseBase(write, bases),
  managedFields: write.managedFields ?? bases.managedFields,
  patch: write.verb === 'patch' ? (write.request ?? bases.patch) : bases.patch,
});
