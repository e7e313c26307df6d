// Copies a script that takes the artist to the same place in their own scene.

import type { Finding } from '../../shared/checks/finding.js';
import { messageOf } from '../../shared/errors.js';
import type { VertexRef } from '../../shared/inspect/explain-vertex.js';
import { selectScript, type Tool } from '../../shared/inspect/select/scripts.js';
import { type Place, placeOfFinding, selectionOf } from '../../shared/inspect/select/selection.js';
import type { Rig } from '../../shared/rig/rig.js';
import { notify } from './notices.js';
import { clipOf, getState } from './store.js';

const WHERE_TO_RUN: Readonly<Record<Tool, string>> = {
  Maya: "a Python tab of Maya's Script Editor",
  Blender: "Blender's Text Editor",
};

async function copyScript(tool: Tool, rig: Rig, place: Place): Promise<void> {
  try {
    await navigator.clipboard.writeText(selectScript(tool, selectionOf(rig, place)));
    notify('done', `Copied a script. Run it in ${WHERE_TO_RUN[tool]}.`, 'script');
  } catch (error) {
    notify('error', `The script could not be copied. ${messageOf(error)}`, 'script');
  }
}

export function copyFindingScript(tool: Tool, finding: Finding): void {
  const rig = getState().character?.rig;
  if (rig) void copyScript(tool, rig, placeOfFinding(rig, finding));
}

/** With the selected joint and the frame on show. */
export function copyVertexScript(tool: Tool, rig: Rig, { part, vertex }: VertexRef): void {
  const state = getState();
  const { mesh, primitive } = rig.parts[part];
  const clip = state.basis === 'clip' ? clipOf(state) : null;
  void copyScript(tool, rig, {
    vertices: [{ mesh, primitive, vertices: [vertex] }],
    joint: state.node,
    clip,
    time: state.time,
  });
}
