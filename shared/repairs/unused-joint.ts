import { bindsOf } from '../checks/analysis/binds.js';
import { skinsOf } from './places.js';
import type { Repair } from './repair.js';
import { shortenLists } from './shorten-lists.js';

/** Only joints that no mesh at all follows, so that meshes which had the same list go on having it. */
export const unusedJoint: Repair<'unused-joint'> = (context, requests) => {
  const binds = bindsOf(context);
  const used = new Set(binds.flatMap(({ mended, loads }) => [...mended.joints].filter((_, slot) => loads[slot] > 0)));
  const unusedOf = (skin: number): string =>
    [...new Set(binds[skin].mended.joints.toSorted())].filter((node) => !used.has(node)).join();
  // One finding stands for all the skins with the same unused joints.
  const named = new Set(skinsOf(context, requests).map(unusedOf));
  const skins = [...binds.keys()].filter((skin) => unusedOf(skin) !== '' && named.has(unusedOf(skin)));
  return shortenLists(context, skins, (node) => !used.has(node));
};
