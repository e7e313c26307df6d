import type { ModelFile } from '../../asset/asset.js';
import { playable } from '../../curve/curve.js';
import { reading } from '../../errors.js';
import { isMuscle } from '../../humanoid/muscles/table.js';
import { EULER_ORDERS } from '../../math/euler.js';
import { type Clip, createClip, type NamedCurve } from '../../rig/clip.js';
import { isFrameRate } from '../../rig/frames.js';
import { counted } from '../../text.js';
import type { CurveFile } from '../files.js';
import {
  bindingOf,
  damaged,
  entriesIn,
  listIn,
  type Mapping,
  numberOf,
  parseUnity,
  playedEntries,
  readCurves,
  textOf,
  type UnityDocument,
  unityText,
} from './document.js';

const ANIMATOR = '95';

/** Reads a .anim or .curves file, told apart by content. */
export function readUnityFile(file: ModelFile): Promise<CurveFile> {
  return reading(file.name, () => {
    const document = parseUnity(unityText(file.bytes));
    const { body } = document;
    const name = textOf(body.m_Name) || file.name.replace(/\.[^.]*$/, '');
    const curves = readNamedCurves(document);
    if (document.kind === 'presets') return curveFile('presets', createClip(name, 'file', [], null, curves), []);

    // It comes after the curves, so a file without it lost its end.
    if (body.m_SampleRate === undefined) throw damaged('it has no m_SampleRate');
    const rate = numberOf(body.m_SampleRate, 'sample rate');
    const clip = createClip(name, 'file', [], isFrameRate(rate) ? rate : null, curves);
    const humanoid = listIn(body, 'm_FloatCurves').some(
      ({ classID, attribute }) => classID === ANIMATOR && isMuscle(textOf(attribute)),
    );
    const settings = body.m_AnimationClipSettings as Mapping | undefined;
    const muscles = { isMirrored: settings?.m_Mirror === '1', keepsStart: settings?.m_KeepOriginalPositionXZ !== '0' };
    const compressed = listIn(body, 'm_CompressedRotationCurves').length;
    const references = listIn(body, 'm_PPtrCurves').length;
    const notices = [
      compressed > 0 &&
        `${name} plays without its ${counted(compressed, 'compressed rotation')}. Turn off the clip's compression in Unity and save it again.`,
      references > 0 && `${name} has ${counted(references, 'curve')} of object references, such as sprites, left out.`,
      document.others > 0 && `${file.name} holds ${counted(document.others + 1, 'clip')}; only the first is read.`,
    ].filter((notice) => notice !== false);
    return {
      ...curveFile('clip', humanoid ? { ...clip, muscles } : clip, notices),
      forModelImporter: isFromFirstRelease(body),
    };
  });
}

/**
 * Rigscope 0.1.0 wrote every clip as for Unity's own importer. Unity puts m_Bounds after the wrap mode, and so do later
 * releases; 0.1.0 went straight on to the settings.
 */
const isFromFirstRelease = (body: Mapping): boolean =>
  Object.keys(body).join().endsWith('m_WrapMode,m_AnimationClipSettings,m_EditorCurves,m_EulerEditorCurves,m_Events');

function readNamedCurves(document: UnityDocument): NamedCurve[] {
  const editorEntries = new Map(entriesIn(document, 'm_EditorCurves').map((entry) => [bindingOf(entry), entry]));
  const seen = new Map<string, number>();
  return playedEntries(document).flatMap((entry) => {
    const { path, list, item, components } = entry;
    const curves = readCurves(entry);
    return entry.properties.map((property, component): NamedCurve => {
      const stored = curves[component];
      const curve = playable(stored);
      const editorEntry = components && editorEntries.get(bindingOf(entry, component));
      const authored = editorEntry && playable(readCurves(editorEntry)[0]);
      // Two components of one object can have a property of the same name.
      const copy = (seen.get(`${path}\n${property}`) ?? 0) + 1;
      seen.set(`${path}\n${property}`, copy);
      return {
        path,
        property: copy > 1 ? `${property} #${copy}` : property,
        curve,
        ...(list === 'm_Presets' && { label: textOf(item.m_Name) }),
        ...(stored !== curve && { stored }),
        ...(property.startsWith('localEulerAngles') && {
          eulerOrder: EULER_ORDERS[Number(entry.curve.m_RotationOrder)] ?? 'ZXY',
        }),
        ...(authored && authored.times.length > 0 && { authored }),
      };
    });
  });
}

const WHY_NOTHING_MOVES: Readonly<Record<CurveFile['kind'], string>> = {
  clip: 'A Unity clip holds only curves, so no character moves. Open its character, then add the clip to it.',
  presets: 'A library of curve presets animates nothing, so no character moves.',
};

function curveFile(kind: CurveFile['kind'], clip: Clip, notices: readonly string[]): CurveFile {
  return { kind, clip, whyNothingMoves: WHY_NOTHING_MOVES[kind], notices };
}
