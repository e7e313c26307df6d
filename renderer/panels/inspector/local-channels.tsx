import { type ReactNode, useState } from 'react';
import { localChannels, worldChannels } from '../../../shared/inspect/explain-joint.js';
import type { Point } from '../../../shared/math/bounds.js';
import { quaternionOf } from '../../../shared/math/euler.js';
import { setLocal } from '../../state/posing.js';
import { useStore } from '../../state/store.js';
import { NumberField } from '../../ui/number-field.js';
import { decimalsFor } from '../../ui/numbers.js';
import type { PosedColumn } from '../../viewport/poser.js';
import { AXES, TripleRow, Triples } from './values.js';

/** A node's local transform, to read and to type over. */
export function LocalChannels({ posed: { view, column }, node }: { posed: PosedColumn; node: number }): ReactNode {
  const { size, skeleton } = column.character;
  // While the node is posed by hand, its angles read as they were typed, even past 90° or 180°.
  const [typed, setTyped] = useState<Point>();
  const posedByHand = useStore((state) => state.hand.nodes.has(node));
  if (typed && !posedByHand) setTyped(undefined);
  const { translation, degrees, scale } = localChannels(view.pose, node, typed);
  const turnTo = (angles: Point): void => {
    setLocal(node, 'rotation', quaternionOf(angles));
    setTyped(angles);
  };
  const parent = skeleton.parents[node];
  // Metres, even under an armature that is scaled by 100.
  const metresPerUnit =
    parent < 0 ? [1, 1, 1] : worldChannels(view.pose, parent).scale.map((value) => Math.abs(value) || 1);
  // An importer may have moved the node's translation, and its parent's scale, to a helper node in between.
  const holder = view.rig.nodes.parents[node];
  const helper = holder === parent ? { translation: [0, 0, 0], scale: [1, 1, 1] } : localChannels(view.pose, holder);
  const metresOf = (axis: number): number =>
    (helper.translation[axis] + translation[axis] * helper.scale[axis]) * metresPerUnit[axis];
  const moveTo = (axis: number, metres: number): number[] =>
    translation.with(axis, (metres / metresPerUnit[axis] - helper.translation[axis]) / (helper.scale[axis] || 1));
  const decimals = decimalsFor(size);
  return (
    <Triples label="Local transform">
      <TripleRow
        name="Position"
        unit="m"
        cell={(axis) => (
          <NumberField
            label={`Position ${AXES[axis]}`}
            value={metresOf(axis)}
            decimals={decimals}
            step={10 ** Math.round(Math.log10(size / 200))}
            onCommit={(metres) => setLocal(node, 'translation', moveTo(axis, metres))}
          />
        )}
      />
      <TripleRow
        name="Rotation"
        unit="°"
        cell={(axis) => (
          <NumberField
            label={`Rotation ${AXES[axis]}`}
            value={degrees[axis]}
            decimals={2}
            onCommit={(value) => turnTo(degrees.with(axis, value) as Point)}
          />
        )}
      />
      <TripleRow
        name="Scale"
        cell={(axis) => (
          <NumberField
            label={`Scale ${AXES[axis]}`}
            value={scale[axis]}
            decimals={3}
            step={0.1}
            onCommit={(value) => setLocal(node, 'scale', scale.with(axis, value))}
          />
        )}
      />
    </Triples>
  );
}
