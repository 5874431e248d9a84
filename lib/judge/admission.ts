// What admission did to the values of the request itself. The first reason that fits decides.
import type { Admitted } from '../history/admission.ts';
import { isAdmission } from '../history/author.ts';
import type { Step } from '../history/step.ts';
import { valueAt } from '../json/path.ts';
import { isObject, type JsonObject, own } from '../json/value.ts';
import { FREE_MAPS, ONE_OFS } from '../kubernetes/lists.ts';
import { targetOf } from '../patch/json-pointer.ts';
import { accident, excused, type Reason, verdictOf } from './case.ts';
import type { Judged } from './verdict.ts';

type Mutated = Admitted & { step: Step };

const who = ({ author }: Mutated): string => (author.webhook ? `The webhook ${author.webhook}` : 'Admission');

export const MUTATED: Reason<Mutated> = excused(
  'admission-mutates',
  (change) =>
    `${who(change)} ${change.after === undefined ? 'took this out of' : 'replaced this in'} the request, which is what it is there for.`,
);

export const ADMISSION: Reason<Mutated>[] = [
  excused(
    'one-of-swapped',
    (change) => `${who(change)} put another member of the same one-of in its place.`,
    (change) => change.after === undefined && isSwap(change, change.step),
  ),
  accident<Mutated>(
    'field-unknown-to-webhook',
    (change) =>
      `${who(change)} removed a whole field, as one does that decodes the object into types that are older than the field.`,
    looksUnknownTo,
  ),
];

/** The victim is the requester. */
export function judgeAdmission(step: Step): (Judged & { webhook: string | undefined })[] {
  return step.admitted
    .filter(({ author, before }) => before && isAdmission(author))
    .map((admitted) => {
      const { path, before, after, author } = admitted;
      const change = { ...admitted, step };
      const verdict = verdictOf(ADMISSION.find(({ applies }) => applies(change)) ?? MUTATED, change);
      const kind = after === undefined ? 'removed' : 'edited';
      const victim = step.author;
      return { path, before, after, kind, victim, mark: { author: victim }, verdict, webhook: author.webhook };
    });
}

/** A webhook that decodes into old types and diffs the result removes whole named fields, and nothing else. */
function looksUnknownTo({ operation, before, after }: Admitted): boolean {
  const pointer = targetOf(operation);
  // Go leaves zero values out when it encodes, and they mean the same absent.
  if (own(operation, 'op') !== 'remove' || after !== undefined || !before) return false;
  return !/^\d+$/.test(pointer.at(-1) ?? '0') && !pointer.slice(-2).some((name) => FREE_MAPS.has(name));
}

/** One member of a one-of gives way to another: `value` to `valueFrom`, or a probe's `tcpSocket` to `httpGet`. */
function isSwap({ path }: Admitted, { request, after }: Step): boolean {
  const depth = path.findIndex((_, i) => valueAt(after, path.slice(0, i + 1)) === undefined);
  const parent = path.slice(0, depth);
  const [sent, stored, name] = [valueAt(request.asked, parent), valueAt(after, parent), path[depth]?.slice(2) ?? ''];
  if (!isObject(sent) || !isObject(stored)) return false;
  // When a patch sends the member again, the other one is there from the time before.
  const carried = isObject(request.write.request) ? valueAt(request.write.request, parent) : sent;
  const added = Object.keys(stored).filter((key) => own(carried, key) === undefined);
  const structures = (object: JsonObject): string[] => Object.keys(object).filter((key) => isObject(object[key]));
  const takesItsPlace = (key: string): boolean =>
    depth > 1 && `${structures(sent).filter((other) => other !== key)}` === name && `${structures(stored)}` === key;
  const oneOfs = ONE_OFS.filter((members) => members.includes(name));
  return added.some((key) => takesItsPlace(key) || oneOfs.some((members) => members.includes(key)));
}
