import { type Change, childAt, endsInList, fitsPointer, isField, type Path, parentOf, valueAt } from '../json/path.ts';
import { equal, isObject, itemsOf, type Json, type JsonObject, own, textAt } from '../json/value.ts';
import { shapeAt, shapeOf } from '../kubernetes/shape.ts';
import type { Write } from '../model/write.ts';
import type { WriteType } from '../model/write-type.ts';
import { DELETE_FROM, PATCH, RETAIN_KEYS } from '../patch/directives.ts';
import { applyJsonPatch } from '../patch/json-patch.ts';
import { formatPointer, targetOf } from '../patch/json-pointer.ts';
import { applyMergePatch } from '../patch/merge-patch.ts';
import { applyStrategicPatch } from '../patch/strategic-patch.ts';
import { resourceVersionIn } from './version.ts';

/**
 * An operation on the server's own metadata could fail here though it did not there: a version is held without its
 * managedFields, and a deletion that the log does not show in full has changed its resourceVersion and generation.
 */
const isAboutContent = (operation: Json): boolean =>
  !/^\/metadata\/(?:managedFields|(?:resourceVersion|generation|deletionTimestamp)$)/.test(
    textAt(operation, 'path') ?? '',
  );

/** The resourceVersion that the write would only succeed on. */
export function preconditionOf(write: Write): string | undefined {
  const { request } = write;
  const isLock = (operation: Json): boolean => own(operation, 'path') === '/metadata/resourceVersion';
  const sent = Array.isArray(request) ? textAt(request.find(isLock), 'value') : resourceVersionIn(request);
  const precondition = sent ?? write.precondition;
  return precondition && precondition !== '0' ? precondition : undefined;
}

/** A test of the uid makes sure of the object, and of nothing in it. */
export const hasTest = ({ request }: Write): boolean =>
  itemsOf(request).some((step) => own(step, 'op') === 'test' && own(step, 'path') !== '/metadata/uid');

/** The server moves a Secret's `stringData` into `data`. Redaction gives a value the same hash in both. */
function withoutStringData(write: Write): Write {
  if (!isObject(write.request) || !isObject(write.request.stringData)) return write;
  const { stringData, data, ...rest } = write.request;
  return { ...write, request: { ...rest, data: { ...(isObject(data) && data), ...stringData } } };
}

/** What a write asked for, read as one of its possible types. */
export class Request {
  readonly write: Write;
  #asked: Json | undefined;

  constructor(
    write: Write,
    readonly type: WriteType,
    private readonly before?: JsonObject,
  ) {
    this.write = write.object.resource === 'secrets' ? withoutStringData(write) : write;
  }

  /** The writer made sure that it had seen the latest version. */
  get guarded(): boolean {
    return preconditionOf(this.write) !== undefined || hasTest(this.write);
  }

  /** The object as the request would leave it, before defaults and admission. An apply's pruning is not in it. */
  get asked(): Json | undefined {
    this.#asked ??= this.#replay();
    return this.#asked;
  }

  #replay(): Json | undefined {
    const { request, object, code } = this.write;
    if (request === undefined || this.type === 'create' || this.type === 'update' || code === 201) return request;
    if (!this.before) return undefined;
    if (Array.isArray(request)) return applyJsonPatch(this.before, request.filter(isAboutContent));
    if (!isObject(request)) return undefined;
    if (this.type === 'merge-patch') return applyMergePatch(this.before, request);
    return applyStrategicPatch(this.before, request, shapeOf(object));
  }

  /** What the request has at the path. For an apply that is what it declares, not what it leaves standing. */
  valueAt(path: Path): Json | undefined {
    const value = valueAt(this.type === 'apply' ? this.write.request : this.asked, path) ?? undefined;
    return Array.isArray(value) && value.length === 0 ? undefined : value;
  }

  /** Whether the request spells out the removal, instead of just leaving the entry out. */
  names({ path }: Change): boolean {
    if (this.type === 'json-patch') return this.#removesByName(path);
    if (this.type !== 'merge-patch' && this.type !== 'strategic-merge-patch') return false;
    let node = this.write.request;
    for (const [depth, segment] of path.entries()) {
      if (node === null) return isField(segment);
      if (own(node, PATCH) === 'delete' || own(node, RETAIN_KEYS)) return true;
      const deletions = own(node, `${DELETE_FROM}${segment.slice(2)}`);
      if (deletions !== undefined && childAt(deletions, path[depth + 1] ?? segment) !== undefined) return true;
      node = childAt(node, segment);
    }
    return node === null || own(node, PATCH) === 'delete';
  }

  /** The field or, as a null does, what holds it. An index names a place, not an entry: the list may have shifted. */
  #removesByName(path: Path): boolean {
    if (!path.every(isField)) return false;
    const pointer = `${formatPointer(path.map((segment) => segment.slice(2)))}/`;
    return itemsOf(this.write.request).some(
      (step) => own(step, 'op') === 'remove' && pointer.startsWith(`${textAt(step, 'path')}/`),
    );
  }

  /** Whether the value came along with others that the writer had read, so that it may be stale. */
  carries(change: Change): boolean {
    if (this.type === 'update') return true;
    if (this.type === 'apply') return false;
    const { path } = change;
    const inList = path.findIndex((segment) => !isField(segment));
    if (inList > 0 && this.replacesList(path.slice(0, inList))) return true;
    if (inList < 0 && Array.isArray(change.after)) return true;
    if (this.type === 'json-patch') return this.setsWhole(parentOf(path));
    const sent = valueAt(this.write.request, parentOf(path));
    const held = valueAt(this.before, parentOf(path));
    if (endsInList(path)) return Array.isArray(sent) && sent.length > 1;
    return isObject(sent) && Object.entries(sent).some(([name, value]) => equal(value, own(held, name)));
  }

  /** Whether the patch puts its own list in place of the one at this path. */
  replacesList(list: Path): boolean {
    if (this.type === 'json-patch') return this.setsWhole(list);
    const sent = valueAt(this.write.request, list);
    if (sent === undefined || this.type === 'apply') return false;
    if (this.type === 'merge-patch' || sent === null) return true;
    const merges = shapeAt(this.write.object, list)?.merges;
    return !merges || (Array.isArray(sent) && sent.some((item) => own(item, PATCH) === 'replace'));
  }

  /** Whether a JSON patch puts a value at the path or above it, or removes one there. */
  setsWhole(path: Path): boolean {
    return itemsOf(this.write.request).some((operation) => {
      const steps = targetOf(operation);
      const isInsertion = own(operation, 'op') === 'add' && !isField(path[steps.length - 1] ?? 'f:');
      return own(operation, 'op') !== 'test' && !isInsertion && steps.length <= path.length && fitsPointer(path, steps);
    });
  }
}
