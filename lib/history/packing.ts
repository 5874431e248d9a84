import { applyDelta, type Delta, deltaOf } from '../json/delta.ts';
import type { JsonObject } from '../json/value.ts';
import { type Bases, basesAfter, requestBase } from '../model/bases.ts';
import { uniform } from '../model/uniform.ts';
import type { Write } from '../model/write.ts';

/** A write whose bodies are told as differences: successive versions of an object are nearly the same. */
export interface PackedWrite extends Omit<Write, 'request' | 'response' | 'managedFields'> {
  response?: Delta;
  managedFields?: Delta;
  request?: Delta;
}

export function pack(writes: readonly Write[], start: Bases): { packed: PackedWrite[]; bases: Bases } {
  let bases = start;
  const packed = writes.map((write) => {
    const { request, response, managedFields } = write;
    const told = uniform(write) as PackedWrite;
    told.response = response && deltaOf(bases.response, response);
    told.managedFields = managedFields && deltaOf(bases.managedFields, managedFields);
    if (request !== undefined) told.request = deltaOf(requestBase(write, bases), request);
    bases = basesAfter(write, bases);
    return told;
  });
  return { packed, bases };
}

export function unpack(window: readonly PackedWrite[], start: JsonObject | undefined): Write[] {
  let bases: Bases = { response: start };
  return window.map((packed) => {
    const { request, response, managedFields } = packed;
    const write = uniform(packed as Write);
    if (response !== undefined) write.response = applyDelta(bases.response, response) as JsonObject;
    if (managedFields !== undefined)
      write.managedFields = applyDelta(bases.managedFields, managedFields) as JsonObject[];
    if (request !== undefined) write.request = applyDelta(requestBase(write, bases), request);
    bases = basesAfter(write, bases);
    return write;
  });
}
