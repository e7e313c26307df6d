// MODEL.meta, which Unity keeps beside a model: the clips that it cuts from the takes, and the model's Avatar.

import type { Asset, ModelFile, TakeRange } from '../../asset/asset.js';
import { InputError } from '../../errors.js';
import { enforceLimit } from '../../limits.js';
import { listIn, type Mapping, numberOf, textOf, unityText } from './document.js';
import { readHumanDescription } from './human-description.js';
import { UnityYaml } from './yaml.js';

/** Legacy clips loop by their wrap mode. */
const WRAP_LOOP = '2';

/** A .meta that cannot be read gives a notice, and is passed over. */
export function withUnityMeta(asset: Asset, name: ModelFile['name'], bytes: Uint8Array): Asset {
  // Other engines, such as Fyrox and Cocos, keep a .meta too. Theirs open with a bracket.
  if (/^[({]/.test(new TextDecoder().decode(bytes.subarray(0, 4)))) return asset;
  try {
    const [settings] = new UnityYaml(unityText(bytes)).documents() as (
      | { ModelImporter?: Mapping }
      | null
      | undefined
    )[];
    const { animations, humanDescription } = (settings?.ModelImporter ?? {}) as Record<string, Mapping | undefined>;
    const human = humanDescription && readHumanDescription(asset, humanDescription);
    return { ...asset, source: { ...asset.source, takeRanges: readTakeRanges(animations), ...human } };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return {
      ...asset,
      notices: [...asset.notices, `The clip ranges and the Avatar in ${name} are left out. ${error.message}`],
    };
  }
}

function readTakeRanges(animations: Mapping | undefined): TakeRange[] {
  const clips = animations ? listIn(animations, 'clipAnimations') : [];
  enforceLimit('clips', clips.length);
  return clips.map((clip) => {
    const [firstFrame, lastFrame] = ['firstFrame', 'lastFrame'].map((field) =>
      numberOf(clip[field], `clip's ${field}`),
    );
    if (!(firstFrame <= lastFrame && Number.isFinite(lastFrame - firstFrame))) {
      throw new InputError('One of them ends before it starts, or has no end.');
    }
    const loops = clip.loopTime === '1' || clip.wrapMode === WRAP_LOOP;
    return {
      name: textOf(clip.name),
      take: textOf(clip.takeName),
      firstFrame,
      lastFrame,
      loops,
      blendsEnds: clip.loopBlend === '1',
    };
  });
}
