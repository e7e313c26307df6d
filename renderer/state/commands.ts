// Every command that has a key or a menu item. The shortcut sheet is made from this list.

import { AXIS_VIEWS, type AxisView } from '../viewport/camera.js';
import { SHADINGS, type Shading, type Tool } from '../viewport/viewport-state.js';
import { chooseOldExport } from './compare.js';
import { toggleSlowLoop } from './explanation.js';
import { stepFinding } from './findings.js';
import { chooseClip, frameAll, frameSelection, lookAlong, toggleFollow, toggleOrthographic } from './framing.js';
import { redo, undo } from './history.js';
import { chooseFiles, chooseFolder, openSample, SAMPLES } from './opening.js';
import { goToEnd, showBasis, stepFrames, stepKey, togglePlayback } from './playback.js';
import { resetNode, resetPose } from './posing.js';
import { backToProject, closeShown } from './project-opening.js';
import { bind } from './repairs.js';
import { savePicture, saveReport, saveShown } from './saving.js';
import { clearSelection, showAll, toggleHidden, toggleIsolated, walk } from './selection.js';
import { toggleSetting } from './settings.js';
import type { Settings } from './settings-schema.js';
import { getState, setState } from './store.js';
import { finishTyping, undoesText } from './typing.js';
import { showShading } from './viewport-state.js';

/** A key is its modifiers (Mod is Ctrl, or Command on a Mac), then a letter, a digit or a KeyboardEvent code. */
export interface Command {
  readonly id: string;
  readonly label: string;
  /** In both presets. */
  readonly keys?: readonly string[];
  readonly maya?: readonly string[];
  readonly blender?: readonly string[];
  run(): void;
}

const tool = (id: Tool, label: string, maya: string, blender: string): Command => ({
  id: `tool-${id}`,
  label,
  maya: [maya],
  blender: [blender],
  run: () => setState({ tool: id }),
});

const AXIS_KEYS: Readonly<Record<AxisView, readonly string[]>> = {
  front: ['Numpad1', 'Shift+1'],
  back: ['Mod+Numpad1', 'Shift+2'],
  right: ['Numpad3', 'Shift+3'],
  left: ['Mod+Numpad3', 'Shift+4'],
  top: ['Numpad7', 'Shift+7'],
  bottom: ['Mod+Numpad7', 'Shift+8'],
};

const stepClip = (count: number): void => chooseClip((getState().clip ?? 0) + count);

export const COMMAND_GROUPS: Readonly<Record<string, readonly Command[]>> = {
  File: [
    { id: 'open', label: 'Open…', keys: ['Mod+O'], run: () => chooseFiles() },
    { id: 'open-folder', label: 'Open folder…', keys: ['Mod+Shift+O'], run: chooseFolder },
    {
      id: 'back',
      label: 'Back to the folder',
      keys: ['Alt+ArrowUp'],
      run: backToProject,
    },
    { id: 'add-clips', label: 'Add clips from a file…', run: () => chooseFiles('clips') },
    { id: 'add-outfit', label: 'Add outfit from a file…', run: () => chooseFiles('pieces') },
    { id: 'bind', label: 'Bind meshes without weights', run: () => void bind() },
    { id: 'open-sample', label: 'Open the sample', run: () => openSample(SAMPLES.sound) },
    { id: 'compare', label: 'Compare with an older export…', run: chooseOldExport },
    {
      id: 'save',
      label: 'Save as…',
      keys: ['Mod+S'],
      run() {
        const format = getState().character?.rig.source.format;
        void saveShown(format === 'unity' || format === 'fbx' ? format : 'glb');
      },
    },
    { id: 'save-glb', label: 'Save as GLB…', run: () => void saveShown('glb') },
    { id: 'save-anim', label: 'Save clip as .anim…', run: () => void saveShown('unity') },
    { id: 'save-report', label: 'Save report…', run: () => void saveReport() },
    { id: 'save-picture', label: 'Save picture', keys: ['Shift+P'], run: () => void savePicture() },
    { id: 'close', label: 'Close', run: () => void closeShown() },
    {
      id: 'shortcuts',
      label: 'Shortcuts',
      keys: ['Shift+Slash', 'F1'],
      run: () => setState({ showingShortcuts: true }),
    },
  ],
  Playback: [
    { id: 'play', label: 'Play or pause', keys: ['Space'], maya: ['Alt+V'], run: togglePlayback },
    {
      id: 'previous-frame',
      label: 'Previous frame',
      maya: ['Alt+Comma'],
      blender: ['ArrowLeft'],
      run: () => stepFrames(-1),
    },
    { id: 'next-frame', label: 'Next frame', maya: ['Alt+Period'], blender: ['ArrowRight'], run: () => stepFrames(1) },
    { id: 'previous-key', label: 'Previous key', keys: ['Comma'], run: () => stepKey(-1) },
    { id: 'next-key', label: 'Next key', keys: ['Period'], run: () => stepKey(1) },
    { id: 'first-frame', label: 'First frame', keys: ['Shift+ArrowLeft'], run: () => goToEnd('start') },
    { id: 'last-frame', label: 'Last frame', keys: ['Shift+ArrowRight'], run: () => goToEnd('end') },
    { id: 'slow-loop', label: 'Slow loop round the finding', keys: ['L'], run: toggleSlowLoop },
    { id: 'previous-clip', label: 'Previous clip', keys: ['PageUp'], run: () => stepClip(-1) },
    { id: 'next-clip', label: 'Next clip', keys: ['PageDown'], run: () => stepClip(1) },
    { id: 'basis-bind', label: 'Bind pose', keys: ['B'], run: () => showBasis('bind') },
    { id: 'basis-rest', label: 'Rest pose', keys: ['T'], run: () => showBasis('rest') },
    { id: 'basis-clip', label: 'Clip pose', keys: ['C'], run: () => showBasis('clip') },
  ],
  Selection: [
    { id: 'parent', label: 'Parent', keys: ['ArrowUp'], blender: ['BracketLeft'], run: () => walk('parent') },
    { id: 'child', label: 'Child', keys: ['ArrowDown'], blender: ['BracketRight'], run: () => walk('child') },
    {
      id: 'previous-sibling',
      label: 'Previous sibling',
      maya: ['ArrowLeft'],
      blender: ['Shift+BracketLeft'],
      run: () => walk('previous'),
    },
    {
      id: 'next-sibling',
      label: 'Next sibling',
      maya: ['ArrowRight'],
      blender: ['Shift+BracketRight'],
      run: () => walk('next'),
    },
    { id: 'next-finding', label: 'Next finding', keys: ['J'], run: () => stepFinding(1) },
    { id: 'previous-finding', label: 'Previous finding', keys: ['Shift+J'], run: () => stepFinding(-1) },
    { id: 'deselect', label: 'Select nothing', keys: ['Escape'], run: clearSelection },
    { id: 'hide', label: 'Hide or show', keys: ['H'], run: () => toggleHidden() },
    { id: 'isolate', label: 'Isolate', keys: ['I'], blender: ['NumpadDivide'], run: toggleIsolated },
    { id: 'show-all', label: 'Show all', keys: ['Alt+H'], run: showAll },
  ],
  Posing: [
    tool('select', 'Select', 'Q', 'W'),
    tool('move', 'Move', 'W', 'G'),
    tool('rotate', 'Rotate', 'E', 'R'),
    tool('scale', 'Scale', 'R', 'S'),
    { id: 'undo', label: 'Undo', keys: ['Mod+Z'], run: undo },
    { id: 'redo', label: 'Redo', keys: ['Mod+Shift+Z', 'Mod+Y'], run: redo },
    { id: 'reset-joint', label: 'Reset joint', keys: ['Alt+R'], run: resetNode },
    { id: 'reset-pose', label: 'Reset pose', keys: ['Alt+Shift+R'], run: resetPose },
  ],
  Camera: [
    { id: 'frame-selection', label: 'Frame selection', keys: ['F'], blender: ['NumpadDecimal'], run: frameSelection },
    { id: 'frame-all', label: 'Frame all', maya: ['A'], blender: ['Home'], run: frameAll },
    ...(Object.keys(AXIS_VIEWS) as AxisView[]).map((view) => ({
      id: `view-${view}`,
      label: view[0].toUpperCase() + view.slice(1),
      keys: AXIS_KEYS[view],
      run: () => lookAlong(view),
    })),
    { id: 'orthographic', label: 'Orthographic', keys: ['Numpad5', 'Shift+5'], run: toggleOrthographic },
    { id: 'follow', label: 'Follow root motion', keys: ['Shift+F'], run: toggleFollow },
  ],
  Display: [
    ...(Object.keys(SHADINGS) as Shading[]).map((shading, index) => ({
      id: `shading-${shading}`,
      label: SHADINGS[shading],
      keys: index < 10 ? [`${(index + 1) % 10}`] : [],
      run: () => showShading(shading),
    })),
    { id: 'skeleton', label: 'Skeleton', keys: ['X'], run: () => toggleSetting('skeleton') },
    { id: 'names', label: 'Joint names', keys: ['N'], run: () => toggleSetting('names') },
    { id: 'axes', label: 'Joint axes', keys: ['Shift+X'], run: () => toggleSetting('axes') },
    { id: 'wire', label: 'Wire on surface', keys: ['Z'], run: () => toggleSetting('wire') },
    { id: 'ghosts', label: 'Ghosts', keys: ['O'], run: () => toggleSetting('ghosts') },
    { id: 'trails', label: 'Motion trails', keys: ['M'], run: () => toggleSetting('trails') },
    { id: 'footprints', label: 'Footprints', keys: ['Shift+M'], run: () => toggleSetting('footprints') },
    { id: 'master', label: 'Master skeleton', run: () => toggleSetting('master') },
    { id: 'curves', label: 'Curves', keys: ['K'], run: () => toggleSetting('curves') },
    { id: 'grid', label: 'Grid', keys: ['Shift+G'], run: () => toggleSetting('grid') },
  ],
};

const ON_MAC = navigator.userAgent.includes('Macintosh');

const COMMANDS = Object.values(COMMAND_GROUPS).flat();

export function commandOf(id: string): Command {
  const command = COMMANDS.find((candidate) => candidate.id === id);
  if (!command) throw new Error(`There is no command "${id}".`);
  return command;
}

/** For a key or a native menu, which leave the focus where it is. The command acts on what the user has typed. */
export function runCommand(command: Command): void {
  if (finishTyping()) command.run();
}

export function keysOf(command: Command, navigation: Settings['navigation']): string[] {
  return [...(command.keys ?? []), ...(command[navigation] ?? [])];
}

const KEY_NAMES: Readonly<Record<string, string>> = {
  ...{ Mod: ON_MAC ? '⌘' : 'Ctrl', Escape: 'Esc', PageUp: 'PgUp', PageDown: 'PgDn' },
  ...{ NumpadDecimal: 'Num .', NumpadDivide: 'Num /' },
  ...{ ArrowUp: '↑', ArrowDown: '↓', ArrowLeft: '←', ArrowRight: '→' },
  ...{ Comma: ',', Period: '.', Slash: '/', Minus: '-', BracketLeft: '[', BracketRight: ']' },
};

export function describeKey(key: string): string {
  if (key === 'Shift+Slash') return '?';
  if (key === 'Shift+Equal') return '+';
  return key
    .split('+')
    .map((name) => KEY_NAMES[name] ?? name.replace('Numpad', 'Num '))
    .join('+');
}

/** Letters go by what is printed on the key, where that is Latin; all else by its place on the keyboard. */
export function keyOf(event: KeyboardEvent): string {
  if (event.key === '?') return 'Shift+Slash';
  const name = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.code.replace(/^(Key|Digit)/, '');
  return [(event.ctrlKey || event.metaKey) && 'Mod', event.altKey && 'Alt', event.shiftKey && 'Shift', name]
    .filter(Boolean)
    .join('+');
}

/** Whether the focused control has its own use for the key. */
function belongsToControl(event: KeyboardEvent): boolean {
  const { target, code } = event;
  const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
  if (within('[role=menu], [role=dialog]')) return true;
  if (within('input:not([type=range], [type=radio])') && /^Mod\+(Shift\+)?[YZ]$/.test(keyOf(event)))
    return undoesText();
  // A text field has no use for help, or for a chord other than those that edit text.
  if (within('input:not([type=range], [type=radio]), textarea'))
    return !/^(F\d+|Mod\+(Shift\+)?[BD-UW])$/.test(keyOf(event));
  if (code === 'Space') return within('button, summary');
  return /^(Arrow|Home|End|Page)/.test(code) && within('input, [role=separator]');
}

/**
 * The menu bar hears only of keys that the page leaves alone. So after a drag, a scroll or a shortcut with Alt, it would
 * take letting go for a tap on Alt, and keep the keyboard.
 */
function keepAltFromMenuBar(): void {
  let used = false;
  const note = (event: KeyboardEvent | MouseEvent): void => {
    if (!('key' in event && event.key === 'Alt')) used ||= event.altKey;
    else if (!event.repeat) used = false;
  };
  for (const type of ['keydown', 'pointerdown', 'wheel'] as const) addEventListener(type, note, { capture: true });
  addEventListener('keyup', (event) => event.key === 'Alt' && used && event.preventDefault(), { capture: true });
}

export function listenForKeys(): void {
  keepAltFromMenuBar();
  addEventListener('keydown', (event) => {
    if (event.defaultPrevented || belongsToControl(event)) return;
    const key = keyOf(event);
    const command = COMMANDS.find((candidate) => keysOf(candidate, getState().settings.navigation).includes(key));
    if (!command) return;
    event.preventDefault();
    // A held Space would start and stop playback many times a second.
    if (!(event.repeat && key === 'Space')) runCommand(command);
  });
}

export const hideShortcuts = (): void => setState({ showingShortcuts: false });
