// The probe's JSON patches. Each touches only the probe's own values, and tests whatever it takes from its copy.
import { endsInList, indexIn, type Path, parentOf, valueAt } from '../../json/path.ts';
import type { Json, JsonObject } from '../../json/value.ts';
import { PROBE_MANAGER } from '../../model/probe.ts';
import { formatPointer } from '../../patch/json-pointer.ts';
import { ManagedFields } from '../../patch/managed-fields.ts';
import type { Plant } from './plants.ts';

const namesIn = (path: Path): string[] => path.map((segment) => segment.slice(2));
const pointerTo = (path: Path): string => formatPointer(namesIn(path));

/** It appends, so it needs no lock that another's write could break. A test of `null` passes where nothing is. */
export function planting(object: JsonObject, { path, value }: Plant): Json[] {
  const holder = parentOf(path);
  const missing = holder.findIndex((_, depth) => !valueAt(object, holder.slice(0, depth + 1)));
  if (missing < 0) return [{ op: 'add', path: endsInList(path) ? `${pointerTo(holder)}/-` : pointerTo(path), value }];
  const pointer = pointerTo(holder.slice(0, missing + 1));
  const nested = namesIn((endsInList(path) ? holder : path).slice(missing + 1)).reduceRight(
    (inner: Json, name): Json => ({ [name]: inner }),
    endsInList(path) ? [value] : value,
  );
  return [
    { op: 'test', path: pointer, value: null },
    { op: 'add', path: pointer, value: nested },
  ];
}

/** A list or map that would be left empty goes too. In `metadata` the server sees to that. */
export function removal(object: JsonObject, { path }: Plant): Json[] {
  const isAlone = (at: Path): boolean => Object.keys(valueAt(object, parentOf(at)) ?? {}).length === 1;
  let target = path;
  while (target[0] !== 'f:metadata' && target.length > 1 && isAlone(target)) target = parentOf(target);
  const holder = parentOf(target);
  const pointer = endsInList(target)
    ? `${pointerTo(holder)}/${indexIn(valueAt(object, holder) as Json[], target.at(-1) as string)}`
    : pointerTo(target);
  return [
    { op: 'test', path: pointer, value: valueAt(object, target) ?? null },
    { op: 'remove', path: pointer },
  ];
}

/** The server goes on naming a manager for a list or map that it began, after its values have gone. */
export function resignation(managedFields: JsonObject[] | undefined): Json[] {
  return new ManagedFields(managedFields).entries
    .map(({ manager }, index) => (manager === PROBE_MANAGER ? `/metadata/managedFields/${index}` : undefined))
    .reverse()
    .flatMap((pointer): Json[] =>
      pointer
        ? [
            { op: 'test', path: `${pointer}/manager`, value: PROBE_MANAGER },
            { op: 'remove', path: pointer },
          ]
        : [],
    );
}
