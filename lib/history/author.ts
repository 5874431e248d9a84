import { dig, isObject, itemsOf, type Json, own } from '../json/value.ts';
import {
  isConsole,
  isControlPlaneProgram,
  isControlPlaneUser,
  isShell,
  looksLikePerson,
  toolOf,
  toolRunBy,
} from '../kubernetes/clients.ts';
import { LAST_APPLIED } from '../kubernetes/server.ts';
import { clientOf, managerOf, sessionOf, userOf } from '../model/actor.ts';
import { SERVER_DEFAULTS, UNKNOWN } from '../model/party.ts';
import type { Victim } from '../model/party-schema.ts';
import type { Settings } from '../model/settings.ts';
import type { Write } from '../model/write.ts';
import { isDirective } from '../patch/directives.ts';
import { matchesAny } from '../text/pattern.ts';
import { lastApplied } from './version.ts';

/** Whoever can set a field: an actor, a webhook, an admission plugin, or the API server itself. */
export interface Author extends Victim {
  client?: string;
  /** The pods of one account are one author. They count as two only in a fight with each other. */
  pod?: string;
  role?: 'person' | 'control-plane' | 'server';
  /** The manifest tool. Successive releases through one tool have one author, whoever runs them. */
  tool?: string;
  /** A one-off command such as `kubectl edit`, whose user sees what it changes. */
  byHand?: true;
}

export const SERVER: Author = { plugin: SERVER_DEFAULTS, role: 'server' };
export const NOBODY_KNOWN: Author = {};

/** All that managedFields or a watch can tell. */
export function authorOfManager(manager: string): Author {
  const tool = toolOf(manager);
  if (tool) return { manager, tool };
  if (manager.startsWith('kubectl-') || isConsole(manager)) return { manager, role: 'person', byHand: true };
  return isControlPlaneProgram(manager) ? { manager, role: 'control-plane' } : { manager };
}

export const isControlPlane = (write: Write): boolean =>
  isControlPlaneUser(write.user) || isControlPlaneProgram(clientOf(write));

export function authorOfWrite(write: Write, settings: Settings): Author {
  if (!write.user) return write.query?.fieldManager ? authorOfManager(write.query.fieldManager) : NOBODY_KNOWN;
  const [user, manager, client] = [userOf(write), managerOf(write), clientOf(write)];
  const sender = { user, manager, client, session: sessionOf(write), pod: write.pod };
  if (isControlPlane(write)) return { role: 'control-plane', ...sender };
  const shell = isShell(client);
  const named = shell ? toolOf(manager) : (toolOf(manager) ?? toolRunBy(user, client));
  const tool = shell && !write.query?.fieldManager ? shellTool(write) : named;
  const byHand = !tool && (isConsole(client) || (shell && (manager === client || manager.startsWith('kubectl-'))));
  const role = isPerson(user, Boolean(tool) || byHand, settings) ? 'person' : undefined;
  return { role, tool, byHand: byHand || undefined, ...sender };
}

/** `kubectl cordon`, `scale` and `replace` send no field manager. Where no query is logged, neither does `apply` seem to. */
function shellTool({ query, verb, subresource, request, response }: Write): string | undefined {
  if (subresource || (query && verb !== 'update')) return undefined;
  if (verb !== 'patch' || own(request, 'kind') || dig(request, 'metadata', 'annotations', LAST_APPLIED))
    return 'kubectl';
  // Applying the same manifest again sends only what has drifted from it.
  const manifest = response && lastApplied(response);
  return manifest && request && isPartOf(request, manifest) ? 'kubectl' : undefined;
}

function isPartOf(patch: Json, whole: Json | undefined): boolean {
  if (Array.isArray(patch)) return patch.every((item) => itemsOf(whole).some((other) => isPartOf(item, other)));
  if (!isObject(patch)) return patch === whole;
  return Object.entries(patch).every(([key, value]) => isDirective(key) || isPartOf(value, own(whole, key)));
}

function isPerson(user: string, usesHumanClient: boolean, { people, automation }: Settings): boolean {
  if (matchesAny(people, user)) return true;
  return !matchesAny(automation, user) && looksLikePerson(user, usesHumanClient);
}

export const isAdmission = (author: Author): boolean => Boolean(author.webhook ?? author.plugin) && !author.role;

export const isKnown = ({ user, manager, webhook, plugin }: Author): boolean =>
  Boolean(user ?? manager ?? webhook ?? plugin);

/** A program that acts by itself, as opposed to a person or a tool that delivers what people wrote. */
export const isController = (author: Author): boolean => author.role !== 'person' && !author.tool && !author.byHand;

export function sameAuthor(a: Author, b: Author): boolean {
  if (a.tool && a.tool === b.tool) return true;
  if (!a.manager || !b.manager) return false;
  if (!a.user || !b.user) return a.manager === b.manager;
  if (a.user !== b.user) return false;
  if (a.manager === b.manager) return true;
  // A person's commands are one party, and a program that runs under their user is another.
  if (a.byHand ?? b.byHand) return a.role === 'person' && Boolean((a.byHand ?? a.tool) && (b.byHand ?? b.tool));
  return a.client === b.client && !isShell(a.client ?? '') && Boolean(a.tool ?? b.tool);
}

/** Tells authors apart where they are counted: the sides of a fight, the author of a loop. */
export function authorKey({ tool, user = UNKNOWN, manager, webhook, plugin }: Author): string {
  return tool ?? webhook ?? plugin ?? `${user} ${manager}`;
}

/** Tells two installations of a tool apart, and two pods of an account. */
export const replicaKey = ({ user, manager, pod }: Author): string => [user, manager, pod].filter(Boolean).join(' ');

export function asVictim({ user, session, manager, webhook, plugin }: Author): Victim {
  return {
    ...(user && { user }),
    ...(session && { session }),
    ...(manager && { manager }),
    ...(webhook && { webhook }),
    ...(plugin && { plugin }),
  };
}
