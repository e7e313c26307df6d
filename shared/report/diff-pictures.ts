// Which pictures a comparison's report has. The command line and the window each draw them in their own way.
import type { Diff, WorstPose } from '../diff/result.js';
import { rangeOfMotionAt } from '../humanoid/range-of-motion.js';
import { lodOf, withAllParts } from '../rig/levels.js';
import type { Rig } from '../rig/rig.js';
import type { TargetProfile } from '../skin/targets/profile.js';
import type { DiffPage } from './diff-report.js';

interface Column {
  readonly label: string;
  readonly method: 'file';
  readonly target: TargetProfile | null;
  readonly clip: number | 'range-of-motion' | null;
  /** 1 for the new file. */
  readonly model?: number;
  readonly counterparts?: readonly Int32Array[];
  readonly lod: number;
}

/** A request for a picture, of two models that were opened old first. */
export interface ChangePicture {
  readonly columns: readonly Column[];
  readonly time: number;
  readonly view?: 'difference';
  readonly differenceRange?: number;
  readonly width: number;
  readonly height: number;
  readonly camera: { readonly zoom: number } | { readonly vertex: WorstPose };
}

/** Leaves room for the labels and the legend. */
const WHOLE_MODEL = { zoom: 0.85 };
const WORST = { width: 960, height: 480, camera: WHOLE_MODEL };
const CHANGE = { width: 600, height: 360 };
/** The largest changes get a picture each. */
const MAX_CHANGES_DRAWN = 12;

const nodeOf = (rig: Rig, { part }: WorstPose): number => withAllParts(rig).parts[part].node;

/** `draw` gives a data: URL. */
export async function drawChanges(
  diff: Diff,
  rigs: readonly [Rig, Rig],
  target: TargetProfile | null,
  draw: (request: ChangePicture) => Promise<string>,
): Promise<Pick<DiffPage, 'worstPicture' | 'changePictures'>> {
  const { result } = diff;
  // Only the default scene is drawn.
  const isDrawn = (worst: WorstPose | null): worst is WorstPose =>
    worst !== null && rigs[1].nodes.lastLods[nodeOf(rigs[1], worst)] >= 0;
  const worstPicture = isDrawn(result.worst)
    ? await draw({ ...heatMap(diff, rigs, result.worst, target), ...WORST })
    : undefined;
  const changePictures: (string | undefined)[] = [];
  for (const [at, { kind, worst }] of result.changes.slice(0, MAX_CHANGES_DRAWN).entries()) {
    if (!isDrawn(worst)) continue;
    // A joint or a clip moves whole limbs, of which the farthest vertex says little.
    const camera = kind === 'joint' || kind === 'clip' ? WHOLE_MODEL : { vertex: worst };
    changePictures[at] = await draw({ ...heatMap(diff, rigs, worst, target), ...CHANGE, camera });
  }
  return { worstPicture, changePictures };
}

/** Old beside new in one pose, with the new one coloured by how far it is from the old. */
function heatMap(
  { matching: { clipMap, counterparts } }: Diff,
  rigs: readonly [Rig, Rig],
  worst: WorstPose,
  target: TargetProfile | null,
): Omit<ChangePicture, 'width' | 'height' | 'camera'> {
  const { pose, clip, time, metres } = worst;
  const generated = pose === 'range-of-motion';
  const column = (label: string, index: number | null): Column => ({
    label,
    method: 'file',
    target,
    lod: lodOf(rigs[1], nodeOf(rigs[1], worst)),
    clip: generated ? 'range-of-motion' : index,
  });
  const after = { ...column('New', clip), model: 1 };
  const [oldStep, newStep] = rigs.map((rig) => (generated ? rangeOfMotionAt(rig, time) : null));
  // Another skeleton has another range of motion, and a heat map of the two would show that and not the change.
  if (oldStep?.label !== newStep?.label || oldStep?.peak !== newStep?.peak) return { columns: [after], time };
  return {
    columns: [column('Old', clip === null ? null : clipMap[clip]), { ...after, counterparts }],
    time,
    view: 'difference',
    differenceRange: Number(metres.toPrecision(2)),
  };
}
