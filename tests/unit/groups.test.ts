import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Clusters, groupBy, listAt, listsByKey } from '../../shared/groups.js';

const COUNT = 6;
const item = fc.nat(COUNT - 1);

test('groups and lists hold the places of each key, in order', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -1, max: COUNT - 1 })), (keys) => {
      const placesOf = (key) => [...keys.keys()].filter((at) => keys[at] === key);
      expect([...groupBy(keys.keys(), (at) => keys[at])]).toEqual(
        [...new Set(keys)].map((key) => [key, placesOf(key)]),
      );
      const lists = listsByKey(COUNT, Int32Array.from(keys));
      for (let key = 0; key < COUNT; key++) expect([...listAt(lists, key)]).toEqual(placesOf(key));
    }),
  );
});

test('clusters list their items, each after the one that names it', () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(item, item), { maxLength: COUNT }), (pairs) => {
      const clusters = new Clusters(COUNT);
      for (const [a, b] of pairs) clusters.join(a, b);
      const named = groupBy(Array(COUNT).keys(), (each) => clusters.find(each));
      expect(clusters.groups().map((group) => [group[0], group])).toEqual([...named]);
    }),
  );
});
