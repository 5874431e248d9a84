// Authors that managedFields hide, for a value of which no log tells. The API server works managedFields out before
// admission, so what a webhook replaces stays its sender's and what it adds is nobody's. And of an atomic list they
// name only the last writer.
import { type Change, endsInList, isField, type Path, parentOf, valueAt } from '../json/path.ts';
import { equal, type Json, type JsonObject, textAt } from '../json/value.ts';
import { SYNTHETIC_MANAGERS, toolOf } from '../kubernetes/clients.ts';
import { isRespelling } from '../kubernetes/spelling.ts';
import { UNKNOWN } from '../model/party.ts';
import type { Write } from '../model/write.ts';
import { holdsWhole, type ManagedEntry } from '../patch/managed-fields.ts';
import { admissionMark, admit, isBeyondDefaulting } from './admission.ts';
import { type Author, authorOfManager, isController, NOBODY_KNOWN, sameAuthor } from './author.ts';
import { type Authorship, spellingsOf } from './authorship.ts';
import type { Mark } from './ledger.ts';
import { partsOf } from './parts.ts';
import { MANIFEST } from './version.ts';

export interface Clues {
  /** The live object, as the version that was read. */
  live: Write;
  authorship: Authorship;
  /** Whoever would send the write that is being tried, as far as its field manager tells. */
  writer: Author;
  /** What that write would leave, unless it is refused. */
  result: JsonObject | undefined;
  /** What its manifest would become if the object were created now. */
  recreated: JsonObject | undefined;
}

/** managedFields and creationTimestamp are in whole seconds, and admission runs between the two. */
const SAME_WRITE_MS = 1000;

/** The mark of a value that the write would change, where the clues know better than managedFields alone. */
export function unrecordedMark(change: Change, clues: Clues): Mark | undefined {
  const { live, authorship } = clues;
  const { path } = change;
  if (authorship.managed.entries.length === 0) return undefined;
  const holders = holdersAt(path, authorship);
  const injection = path[0] === 'f:status' ? undefined : injectionAt(change, holders, clues);
  // What two managers have both declared is not the writer's alone to change.
  const holder = holders.find((entry) => !isWriter(entry, clues)) ?? holders[0];
  if (injection) {
    const creation: Write = { ...live, code: 201, mutations: [{ webhook: UNKNOWN }] };
    const admitted = admit(creation, { path, before: injection.sent }, authorship.version.object);
    return admissionMark(admitted, holder ? authorOfManager(holder.manager) : NOBODY_KNOWN);
  }
  const isUnnamed = !holder || (holdsWhole(holder, path) && !path.every(isField));
  const isDeclared = isUnnamed && authorship.declaredAt(path) !== undefined;
  const [author = holder] = isDeclared ? authorship.managed.ownersOf(MANIFEST) : [];
  if (!author) return undefined;
  const mark: Mark = { author: authorOfManager(author.manager), origin: 'inferred' };
  if (!mayPutBack(change, author, clues)) return mark;
  return { ...mark, previous: change.after, displaced: { author: clues.writer, value: change.after } };
}

/**
 * A controller holds the value, and the writer, who has written here before, sends a manifest or a whole list over it.
 * Unless a record of its last manifest says otherwise, that is taken to be what the controller had replaced.
 */
function mayPutBack({ path, before, after }: Change, holder: ManagedEntry, clues: Clues): boolean {
  const { authorship, result, writer } = clues;
  if (!result || after === undefined || path[0] === 'f:status') return false;
  const own = authorship.managed.entries.filter((entry) => isWriter(entry, clues));
  if (own.length === 0 || own.includes(holder) || !isController(authorOfManager(holder.manager))) return false;
  const [held, kept] = [partsOf(before), new Set(partsOf(after))];
  if (held.length > 0 && held.every((part) => kept.has(part))) return false;
  // Controllers that apply a number take turns at tuning it.
  const applies = own.some(({ operation }) => operation === 'Apply') && typeof after !== 'number';
  if (applies || writer.tool) return equal(authorship.declaredAt(path) ?? after, after);
  return Array.isArray(before) && held.length > 0;
}

/** Whether only `recreated` can tell this value from one that the writer's last manifest declared. */
export function mayBeInjected({ path }: Change, clues: Clues): boolean {
  const holders = holdersAt(path, clues.authorship);
  const isOwn = holders.length > 0 && holders.every((entry) => isWriter(entry, clues));
  return isOwn && path[0] !== 'f:status' && !isOnRecord(holders, clues.authorship);
}

const isWriter = ({ manager }: ManagedEntry, { writer }: Clues): boolean =>
  sameAuthor(authorOfManager(manager), writer);

/** The nearest ones. A manager that is left with nothing inside a map looks as if it held all of it. */
function holdersAt(path: Path, { managed }: Authorship): ManagedEntry[] {
  const all = spellingsOf(path)
    .flatMap((spelling) => managed.holdersOf(spelling))
    .filter(({ manager }) => !SYNTHETIC_MANAGERS.has(manager));
  const depthOf = (entry: ManagedEntry): number =>
    path.filter((_, i) => !holdsWhole(entry, path.slice(0, i + 1))).length;
  const deepest = Math.max(...all.map(depthOf));
  return all.filter((entry) => depthOf(entry) === deepest);
}

/** `sent` is what the request had in its place. */
function injectionAt(change: Change, holders: ManagedEntry[], clues: Clues): { sent?: Json } | undefined {
  const { path, before: held, after: sent } = change;
  const { authorship, recreated } = clues;
  const declared = authorship.declaredAt(path);
  if (authorship.managed.holdersOf(path).length + holders.length === 0) {
    return !declared && isNoDefault(change, clues) ? { sent: declared } : undefined;
  }
  if (holders.length > 0 && isOnRecord(holders, authorship)) {
    // The defaults of what kubectl sent are its own, by name.
    const isUnnamed = endsInList(path) || holders.every((entry) => holdsWhole(entry, path));
    const departs = (declared ?? null) === null ? isUnnamed && isNoDefault(change, clues) : departsFrom(declared, held);
    return departs ? { sent: declared } : undefined;
  }
  if (!recreated || !mayBeInjected(change, clues)) return undefined;
  const admitted = valueAt(recreated, path);
  if (admitted === undefined || equal(admitted, sent)) return undefined;
  // A webhook may make up a new value each time. Its first one stands for as long as the manifest was sent only once.
  const created = Date.parse(textAt(authorship.version.object, 'metadata', 'creationTimestamp') ?? '');
  const isAsCreated = holders.every(({ time = '' }) => Date.parse(time) - created <= SAME_WRITE_MS);
  return equal(admitted, held) || (isAsCreated && isText(admitted)) ? { sent } : undefined;
}

const isText = (value: Json | undefined): value is string => typeof value === 'string';

/** The tool that holds the value keeps the manifest that it last sent. */
function isOnRecord(holders: ManagedEntry[], { managed }: Authorship): boolean {
  const appliers = managed.ownersOf(MANIFEST).map(({ manager }) => manager);
  return holders.every(({ manager }) => appliers.includes(manager) && toolOf(manager));
}

/** In a way that defaulting, which fills in the fields of an entry, does not explain. */
function departsFrom(declared: Json | undefined, held: Json | undefined): boolean {
  if (Array.isArray(declared) && Array.isArray(held)) {
    return held.length > declared.length || (held.every(isText) && !equal(declared, held));
  }
  return typeof held !== 'object' && !equal(declared, held) && !isRespelling(declared, held);
}

/** A default would come straight back, unless what holds it goes too. A Service's addresses and ports are allocated. */
function isNoDefault({ path, before: held, after }: Change, { live, result }: Clues): boolean {
  if (endsInList(path) || isBeyondDefaulting(live, { path, after: held })) return true;
  const isAllocated = live.object.resource === 'services';
  return after === undefined && !isAllocated && valueAt(result, parentOf(path)) !== undefined;
}
