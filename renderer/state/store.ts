// The window's state. Actions are plain functions in the files beside this one.

import { create } from 'zustand';
import type { Backend } from '../../main/service/headless-protocol.js';
import type { DocumentInfo, Session } from '../../main/service/protocol.js';
import type { Cover } from '../../shared/analysis/cover/cover.js';
import { type HandPose, NO_HAND_POSE } from '../../shared/animation/hand-pose.js';
import type { VertexRef } from '../../shared/inspect/explain-vertex.js';
import type { Clip } from '../../shared/rig/clip.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';
import type { Method } from '../../shared/skin/view.js';
import type { Annotations } from '../viewport/annotations.js';
import { HOME_ORBIT, type Orbit } from '../viewport/camera.js';
import type { Character } from '../viewport/character.js';
import type { LoopSpan } from '../viewport/findings/timing.js';
import type { Basis, Highlight, Shading, Tool } from '../viewport/viewport-state.js';
import { DEFAULT_SETTINGS, type Settings } from './settings-schema.js';

export interface Notice {
  readonly id: number;
  readonly level: 'error' | 'notice' | 'done';
  readonly text: string;
  /** A later notice on the same topic replaces this one. */
  readonly topic: string;
}

/** One thing that the user did, and can take back. */
export interface UndoStep {
  readonly label: string;
  /** Whether it is in the service's undo log, which a reload from disk empties. */
  readonly inDocument?: boolean;
  undo(): void;
  redo(): void;
}

/** Another state of the character, shown to its left. */
export interface Comparison {
  /** A repair's `before` is numbered as the character is. An older export is not, and has the maps to bridge that. */
  readonly kind: 'repair' | 'export';
  readonly before: Character;
  /** For each of the character's clips, its index among those of `before`, or -1. */
  readonly clipMap: ArrayLike<number>;
  readonly nodeMap?: Int32Array;
  readonly counterparts?: readonly Int32Array[];
}

/** What a finding adds to the viewport. It lasts until the pose is of another clip, file or comparison. */
export interface Explanation {
  readonly annotations: Annotations;
  /** The engine that shows the fault, which need not be the chosen target. */
  readonly engine: TargetProfile | null;
  /** Whether it shows the skeleton, until the user switches that overlay. */
  readonly skeleton: boolean;
  /** The finding's own moment, in seconds. */
  readonly time: number;
  readonly slowLoop: readonly LoopSpan[];
  /** Whether playback is of that loop. */
  readonly looping: boolean;
}

/** What belongs to the document shown. It starts afresh with each one, and is carried over a reload. */
export interface DocumentState {
  readonly character: Character | null;
  readonly basis: Basis;
  /** An index into the character's clips. */
  readonly clip: number | null;
  /** Replaces that clip while its curves are being dragged. */
  readonly previewClip: Clip | null;
  /** Seconds, on the clip's own axis. */
  readonly time: number;
  readonly playing: boolean;
  /** The seconds of the clip that play. Null is all of it. */
  readonly range: { readonly start: number; readonly end: number } | null;
  readonly hand: HandPose;
  readonly undos: readonly UndoStep[];
  readonly redos: readonly UndoStep[];
  readonly node: number | null;
  readonly vertex: VertexRef | null;
  readonly highlights: readonly Highlight[];
  readonly explanation: Explanation | null;
  /** Which of the views side by side the inspector describes. */
  readonly pane: number;
  /** Nodes that the user hid. What is below them is hidden too. */
  readonly hiddenNodes: ReadonlySet<number>;
  readonly isolated: number | null;
  /** The levels of detail on show, side by side. Two views of one skin are both of the last. */
  readonly lods: readonly number[];
  readonly comparison: Comparison | null;
  /** For the character's present parts, once the poke-through view has asked for them. */
  readonly covers: readonly Cover[] | null;
  /** Metres at the top of the difference ramp. Null until the views have been measured. */
  readonly differenceRange: number | null;
}

export interface State extends DocumentState {
  readonly settings: Settings;
  readonly session: Session | null;
  /** The files opened together, of which one is shown. */
  readonly documents: readonly DocumentInfo[];
  readonly loading: { readonly name: string; readonly stage: string; readonly fraction: number } | null;
  readonly notices: readonly Notice[];
  /** The back end that is drawing. */
  readonly backend: Backend | null;
  /** The viewport's width over its height. */
  readonly aspect: number;
  readonly orbit: Orbit;
  /** True until the user moves the camera. Meanwhile it keeps the whole model in view as the panes change shape. */
  readonly framingAll: boolean;
  readonly speed: number;
  readonly shading: Shading;
  readonly method: Method | 'both';
  readonly target: TargetProfile | null;
  /** Those that the document's rigscope.config.json adds to the engines. */
  readonly customTargets: readonly TargetProfile[];
  /** What the user picked, as against what a config or a finding did. The next file starts with these. */
  readonly picked: Pick<State, 'target' | 'shading'>;
  readonly tool: Tool;
  readonly outlinerTab: string;
  readonly inspectorTab: string;
  readonly showingShortcuts: boolean;
  /** Whether a retargeted clip's source stands beside the character, and the last such file that was fetched. */
  readonly showingSource: boolean;
  readonly clipSource: Character | null;
}

export const NO_DOCUMENT: DocumentState = {
  character: null,
  basis: 'rest',
  clip: null,
  previewClip: null,
  time: 0,
  playing: false,
  range: null,
  hand: NO_HAND_POSE,
  undos: [],
  redos: [],
  node: null,
  vertex: null,
  highlights: [],
  explanation: null,
  pane: 0,
  hiddenNodes: new Set(),
  isolated: null,
  lods: [0],
  comparison: null,
  covers: null,
  differenceRange: null,
};

export const useStore = create<State>(() => ({
  ...NO_DOCUMENT,
  settings: DEFAULT_SETTINGS,
  session: null,
  documents: [],
  loading: null,
  notices: [],
  backend: null,
  aspect: 1,
  orbit: HOME_ORBIT,
  framingAll: true,
  speed: 1,
  shading: 'shaded',
  method: 'file',
  target: null,
  customTargets: [],
  picked: { target: null, shading: 'shaded' },
  tool: 'select',
  outlinerTab: 'hierarchy',
  inspectorTab: 'findings',
  showingShortcuts: false,
  showingSource: false,
  clipSource: null,
}));

export const { getState, setState, subscribe } = useStore;

export const clipOf = ({ character, clip, previewClip }: DocumentState): Clip | null =>
  previewClip ?? character?.clips[clip ?? -1] ?? null;

/** What the service last said of the document shown. The character's own copy is as old as its revision. */
export const shownDocumentOf = ({ character, documents }: State): DocumentInfo | undefined =>
  documents.find(({ id }) => id === character?.document.id) ?? character?.document;
