import { skinsOf } from './places.js';
import type { Repair } from './repair.js';
import { shortenLists } from './shorten-lists.js';

/** Every joint that this skin's own meshes do not follow, whether or not others do. */
export const jointLimit: Repair<'joint-limit'> = (context, requests) =>
  shortenLists(context, skinsOf(context, requests), () => true);
