// A program written against a release works in every later one, so surface.txt only ever grows.
import { readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { surface } from './surface.ts';

const promised = readFileSync(new URL('surface.txt', import.meta.url), 'utf8')
  .trim()
  .split(/\r?\n/);
const offered = await surface();

it('keeps every export, flag, variable, setting, route and output field that was released', () => {
  expect(promised.filter((name) => !offered.includes(name))).toEqual([]);
});

it('lists each new one in surface.txt', () => {
  expect(offered.filter((name) => !promised.includes(name))).toEqual([]);
});
