import {
  entry,
  field,
  formatPath,
  isField,
  isIndex,
  member,
  type Path,
  type PathSegment,
  selector,
} from '../../json/path.ts';
import { rewriteItems, rewriteMembers } from '../../json/rewrite.ts';
import { isObject, type Json, type JsonObject, own } from '../../json/value.ts';
import type { ObjectRef, Write } from '../../model/write.ts';
import { rewritePointer } from '../../redact/keys.ts';
import type { Redactor } from '../../redact/redactor.ts';

/** A step of a formatted path: a plain field, or whatever is in brackets. */
const STEP = /([\w-]+)|\[(.*?)\](?=$|\[|\.[\w-])/gs;
const ENTRY_KEY = /(?:^|,)(\w+)=(.*?)(?=$|,\w+=)/gs;

/** A shorter value would match the sentence's own words. */
const SHORTEST_QUOTED = 12;

/** An object, and the cluster whose key hashes its values. */
export type StoredObject = ObjectRef & { cluster?: string };

/**
 * Redacts the pieces of one object that a stored record quotes. It remembers what it has hashed, because a record
 * repeats a value in places that do not show what it is: a sentence, or a patch that goes by index.
 */
export class ObjectRedactor {
  readonly #redactor: Redactor;
  readonly #object: ObjectRef;
  readonly #values = new Map<string, string>();
  readonly #steps = new Map<string, string>();

  constructor(redactor: Redactor, { cluster = '', ...object }: StoredObject) {
    this.#redactor = redactor.of(cluster);
    this.#object = object;
  }

  /** As it would be hashed at that place. */
  value(path: Path, value: Json): Json {
    const redacted = path.reduce(
      (found, step) => (Array.isArray(found) ? found[0] : own(found, this.#redactor.key(step.slice(2)))) as Json,
      this.write({ response: placedAt(path, value) as JsonObject }).response as Json,
    );
    this.#learn(value, redacted);
    return redacted;
  }

  /** Redacts these parts of a write as if they had just arrived. */
  write(parts: Partial<Write>): Write {
    const blank = { cluster: '', auditID: '', time: '', verb: 'patch', user: '', code: 200 } as const;
    return this.#redactor.write({ ...blank, object: this.#object, ...parts });
  }

  /** A whole object, or a patch of any type. */
  request(body: Json): Json {
    if (!Array.isArray(body)) return this.value([], body);
    return rewriteItems(body, (operation) => {
      const pointer = own(operation, 'path');
      if (!isObject(operation) || typeof pointer !== 'string') return operation;
      return rewriteMembers(operation, (value, key) => {
        if (key === 'value') return this.value(pathOfPointer(pointer), this.#recall(value));
        return typeof value === 'string' ? rewritePointer(value, (name) => this.#redactor.key(name)) : value;
      });
    });
  }

  /** A path spells out the members of sets and the keys of list entries. */
  path(path: Path): Path {
    return path.map((_, i) => this.lastStep(path.slice(0, i + 1)));
  }

  lastStep(path: Path): PathSegment {
    const step = path.at(-1) as PathSegment;
    if (isField(step)) return this.#key(step);
    const clear = selector(step);
    const hashed = this.value(path, clear);
    if (hashed === clear) return step;
    const redacted = step.startsWith('k:') && isObject(hashed) ? entry(hashed) : member(hashed);
    this.#steps.set(formatPath([step]), formatPath([redacted]));
    return redacted;
  }

  /** Text that holds formatted paths, with the steps that have been hashed so far. */
  paths(text: string): string {
    return [...this.#steps].reduce((result, [clear, hashed]) => result.replaceAll(clear, () => hashed), text);
  }

  /** One of our sentences, which may quote a path, or a value that has been hashed so far. */
  text(text: string): string {
    const withoutValues = [...this.#values].reduce(
      (result, [clear, hashed]) => (clear.length < SHORTEST_QUOTED ? result : result.replaceAll(clear, () => hashed)),
      this.paths(text),
    );
    return this.#redactor.key(this.#redactor.sentence(withoutValues));
  }

  /** What the server or a webhook said. */
  message(message: string, request?: Json): string {
    return this.write({ request, refusal: { message } }).refusal?.message ?? '';
  }

  #key(step: PathSegment): PathSegment {
    const redacted = field(this.#redactor.key(step.slice(2)));
    // As it is spelled after another step: `.name` or `[name]`.
    const spelled = (last: PathSegment): string => formatPath([field('_'), last]).slice(1);
    if (redacted !== step) this.#steps.set(spelled(step), spelled(redacted));
    return redacted;
  }

  #learn(clear: Json | undefined, hashed: Json | undefined): void {
    if (clear === hashed) return;
    if (typeof clear === 'string' && typeof hashed === 'string') this.#values.set(clear, hashed);
    else if (Array.isArray(clear) && Array.isArray(hashed))
      for (const [i, item] of clear.entries()) this.#learn(item, hashed[i]);
    else if (isObject(clear)) for (const [key, item] of Object.entries(clear)) this.#learn(item, own(hashed, key));
  }

  #recall(value: Json): Json {
    return typeof value === 'string' ? (this.#values.get(value) ?? value) : value;
  }
}

/** The least object that has the value at the path. */
function placedAt([segment, ...rest]: Path, value: Json): Json {
  if (segment === undefined) return value;
  const [by, inner] = [selector(segment), placedAt(rest, value)];
  if (isField(segment)) return { [by as string]: inner };
  return [segment.startsWith('k:') && isObject(by) && isObject(inner) ? { ...by, ...inner } : inner];
}

/** Undoes `formatPath`. Brackets hold a field, an entry or a member: `value`, which lay at the path, tells a member. */
export function parsePath(text: string, value?: Json): Path {
  const asMember = value === undefined ? undefined : member(value);
  if (asMember && text.endsWith(formatPath([asMember]))) {
    return [...parsePath(text.slice(0, -formatPath([asMember]).length)), asMember];
  }
  return [...text.matchAll(STEP)].map(([, plain, bracketed = '']) => {
    if (!/^\w+=/.test(bracketed)) return field(plain ?? bracketed);
    const keys: JsonObject = Object.fromEntries([...bracketed.matchAll(ENTRY_KEY)].map(([, key, is]) => [key, is]));
    return entry(keys);
  });
}

const pathOfPointer = (pointer: string): Path =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => (isIndex(step) ? entry({}) : field(step.replaceAll('~1', '/').replaceAll('~0', '~'))));
