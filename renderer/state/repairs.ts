import { create } from 'zustand';
import type { Edit, EditOutcome } from '../../main/service/protocol.js';
import type { RepairOffer } from '../../shared/repairs/offers.js';
import type { ReportedFinding } from '../../shared/report/report.js';
import { meshesOffIn } from '../../shared/rig/shown-meshes.js';
import { makeEdit } from './edits.js';
import { keyOf } from './finding-order.js';
import { goToFinding } from './findings.js';
import { goToWorst } from './go-to.js';
import { getState, type State, setState } from './store.js';

interface Repaired extends EditOutcome {
  /** The id of the target that `movedInTarget` is for. */
  readonly target?: string;
}

interface RepairState {
  readonly busy: boolean;
  /** What the latest repair did. It is shown for as long as its comparison is. */
  readonly last: Repaired | null;
  /** By `attemptOf`: why the service would not make it. */
  readonly refusals: ReadonlyMap<string, string>;
}

export const useRepair = create<RepairState>(() => ({ busy: false, last: null, refusals: new Map() }));

/** What a repair is judged on. After another edit, or for another target or outfit, it may do no harm. */
export const groundsOf = ({ character, target }: State): string =>
  `${character?.document.id} ${character?.document.revision} ${target?.id} ${character && meshesOffIn(character.rig)}`;

export const attemptOf = (grounds: string, finding: ReportedFinding, { label }: RepairOffer): string =>
  `${grounds} ${keyOf(finding)} ${label}`;

/** Repairs at once, and shows before beside after where the skin moves most. */
export async function repair(finding: ReportedFinding, offer: RepairOffer): Promise<void> {
  if (useRepair.getState().busy) return;
  goToFinding(finding);
  const target = getState().target?.id ?? 'authored';
  const attempt = attemptOf(groundsOf(getState()), finding, offer);
  const onRefused = (reason: string): void =>
    useRepair.setState(({ refusals }) => ({ refusals: new Map(refusals).set(attempt, reason) }));
  const { character } = getState();
  const off = character ? meshesOffIn(character.rig) : [];
  const edit = { type: 'repair', request: offer.request, target, off } as const;
  const result = await editAndCompare(offer.label.toLowerCase(), edit, onRefused);
  // The finding's own pose and view show its cause. Where that is not in a clip, the worst frame shows more.
  if (result && (result.movedInTarget || finding.pose !== 'clip')) goToWorstOfRepair();
}

/** Weights the meshes that have none, and shows the result as a repair's. */
export async function bind(): Promise<void> {
  if (await editAndCompare('bind', { type: 'bind' })) goToWorstOfRepair();
}

/** Null where the edit was not made, or the window has moved on since. */
async function editAndCompare(
  label: string,
  edit: Edit,
  onRefused?: (reason: string) => void,
): Promise<EditOutcome | null> {
  const { character: before, target } = getState();
  if (!before || useRepair.getState().busy) return null;
  useRepair.setState({ busy: true });
  const result = await makeEdit(label, edit, { onRefused });
  useRepair.setState({ busy: false, last: result && { ...result, target: target?.id } });
  const shown = getState().character?.document;
  if (!result || shown?.id !== result.document.id || shown.revision !== result.document.revision) return null;
  setState({ comparison: { kind: 'repair', before, clipMap: [...before.clips.keys()] }, pane: 1, highlights: [] });
  return result;
}

/** Where the two views part most, as the target on show skins them if the repair was measured for that. */
export function goToWorstOfRepair(): void {
  const { last } = useRepair.getState();
  const moved = (last?.target === getState().target?.id && last?.movedInTarget) || last?.moved;
  if (moved) goToWorst({ ...moved, part: null });
}

export const keepRepair = (): void => setState({ comparison: null });
