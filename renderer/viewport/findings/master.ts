// A skeleton that differs from the master is shown under the master's.
import { worldPosition } from '../../../shared/inspect/explain-joint.js';
import { sampledPoints } from '../../../shared/inspect/extent.js';
import { type Focus, JOINT_CONTEXT, type Shot } from './focus.js';

/** These reach far from the joint at which they start. */
const WHOLE_BODY = ['other-skeleton', 'rest-pose', 'scale'];

export function masterFocus({ finding, character, posed: { view } }: Shot): Focus {
  const joints = character.master?.joints ?? [];
  const framed = WHOLE_BODY.includes(finding.kind)
    ? [...sampledPoints(view), ...joints.flatMap(({ place }) => place)]
    : [
        ...finding.nodes.flatMap((node) => worldPosition(view.pose, node)),
        ...joints.flatMap(({ place, missing }) => (missing && finding.kind === 'missing' ? place : [])),
      ];
  // Bones would be lost on a texture.
  return {
    annotations: { master: true },
    shading: 'clay',
    vertices: [],
    framed,
    context: character.size * JOINT_CONTEXT,
  };
}
