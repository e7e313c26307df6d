// The character shown against an older export of it.

import { create } from 'zustand';
import type { CompareResponse } from '../../main/service/background-protocol.js';
import type { OpenResult } from '../../main/service/protocol.js';
import type { Finding } from '../../shared/checks/finding.js';
import type { Change } from '../../shared/diff/result.js';
import { messageOf } from '../../shared/errors.js';
import { lodOf } from '../../shared/rig/levels.js';
import { meshesOffIn } from '../../shared/rig/shown-meshes.js';
import { fetchModel, requestPacket } from '../service.js';
import { type Character, characterOf } from '../viewport/character.js';
import { rangeFor } from '../viewport/finding-view.js';
import { cancelJob, DEBOUNCE_MS, runJob } from './background-jobs.js';
import { release } from './documents.js';
import { goToFinding } from './findings.js';
import { chooseClip, frameAll, frameSelection } from './framing.js';
import { goToWorst } from './go-to.js';
import { notifyAll } from './notices.js';
import { askForFiles } from './opening.js';
import { switchMeshes } from './outfit.js';
import { goToTime, play } from './playback.js';
import { releaseProject } from './project.js';
import type { Comparison } from './store.js';
import { getState, setState, subscribe } from './store.js';

export interface Compared extends CompareResponse {
  readonly before: Character;
}

interface CompareState {
  /** The id of the older export's document. */
  readonly old: string | null;
  /** For the revision and target shown, or null while it is being worked out. */
  readonly compared: Compared | null;
  readonly error: string | null;
}

const IDLE: CompareState = { old: null, compared: null, error: null };

export const useCompare = create<CompareState>(() => IDLE);

/** The maps that show the two side by side. They are kept, so that the pair can come back after a look at a finding. */
let pairing: Comparison | null = null;

async function compare(): Promise<void> {
  const { old } = useCompare.getState();
  if (!old) return;
  useCompare.setState({ compared: null, error: null });
  try {
    const [compared, model] = await Promise.all([
      runJob<CompareResponse>('compare', requestPacket, { old }),
      fetchModel(old),
    ]);
    const { character } = getState();
    if (!compared || !character || useCompare.getState().old !== old) return;
    const before = characterOf(model);
    const { clipMap, nodeMap, counterparts } = compared.matching;
    // Each file's generated range of motion follows its own clips.
    pairing = { kind: 'export', before, clipMap: [...clipMap, before.rig.clips.length], nodeMap, counterparts };
    // A repair's own before and after comes first. A click on a change brings this pair back.
    if (getState().comparison?.kind !== 'repair')
      setState({ comparison: pairing, pane: 1, differenceRange: rangeFor(compared.result.worst?.metres ?? 0) });
    useCompare.setState({ compared: { ...compared, before } });
  } catch (error) {
    if (useCompare.getState().old === old) useCompare.setState({ error: messageOf(error) });
  }
}

async function takeOld({ documents: [old, ...surplus], project, errors }: OpenResult): Promise<void> {
  notifyAll('error', errors, 'open');
  setState({ loading: null });
  await Promise.all([release(surplus), releaseProject(project)]);
  if (!old) return;
  stopComparing();
  const shown = getState().character;
  if (shown) switchMeshes(meshesOffIn(shown.rig), true);
  useCompare.setState({ old: old.id });
  setState({ inspectorTab: 'changes' });
  await compare();
}

export function chooseOldExport(): void {
  if (getState().character) askForFiles({}, takeOld);
}

export function stopComparing(): void {
  const { old } = useCompare.getState();
  if (!old) return;
  cancelJob('compare');
  useCompare.setState(IDLE);
  pairing = null;
  if (getState().comparison?.kind === 'export') setState({ comparison: null });
  void release([{ id: old }]);
}

/** Compares again after a re-export, an edit or a change of target, and stops when another file opens. */
export function keepComparing(): void {
  let timer = 0;
  subscribe(({ character, target }, previous) => {
    // Whole files are compared, and the result goes by the numbers of all their parts.
    if (character?.document.id !== previous.character?.document.id || character?.rig.switchedOff) stopComparing();
    else if (character?.document.revision !== previous.character?.document.revision || target !== previous.target) {
      cancelJob('compare');
      useCompare.setState({ compared: null });
      clearTimeout(timer);
      timer = window.setTimeout(compare, DEBOUNCE_MS);
    }
  });
}

/** Whether the new file has a place for it. What is gone has none. */
export const hasPlace = ({ worst, clip, nodes, vertices }: Change): boolean =>
  worst !== null || clip !== undefined || nodes.length > 0 || vertices.length > 0;

/** To where one change, or with null any, moves the skin most. One that moves none goes to its clip, joint or vertices. */
export function goToChange(change: Change | null): void {
  const { compared } = useCompare.getState();
  const { character } = getState();
  if (!compared || !character) return;
  setState({ comparison: pairing, node: change?.nodes.at(0) ?? null });
  const { worst } = change ?? compared.result;
  // Only the default scene is drawn.
  const isDrawn = ({ part }: { part: number }): boolean =>
    character.rig.nodes.lastLods[character.parts[part]?.node] >= 0;

  if (worst) {
    const clip = worst.pose === 'range-of-motion' ? character.rig.clips.length : worst.clip;
    goToWorst({ ...worst, clip, part: isDrawn(worst) ? worst.part : null });
    return;
  }
  const highlights = change?.vertices.filter(isDrawn) ?? [];
  setState({ vertex: null, explanation: null, highlights });
  if (highlights.length > 0) setState({ lods: [lodOf(character.rig, character.parts[highlights[0].part].node)] });
  if (change?.clip === undefined) frameSelection();
  else {
    frameAll();
    chooseClip(change.clip);
    if (change.time === undefined) play();
    else goToTime(change.time);
  }
}

/** Shows it with the older export still beside. */
export const goToNewError = (finding: Finding): void => goToFinding(finding, pairing);
