import { RotateCcw } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { gapBetween, isStill } from '../../../shared/analysis/bind/bind-pose.js';
import { type Followers, followersOf, localChannels, worldChannels } from '../../../shared/inspect/explain-joint.js';
import type { Point } from '../../../shared/math/bounds.js';
import { quaternionOf } from '../../../shared/math/euler.js';
import { matrixAt } from '../../../shared/math/transform.js';
import { nodeName, type Rig } from '../../../shared/rig/rig.js';
import { counted, formatLength } from '../../../shared/text.js';
import { setLocal } from '../../state/posing.js';
import { selectVertex } from '../../state/selection.js';
import { getState, useStore } from '../../state/store.js';
import { useInspected } from '../../state/viewport-state.js';
import { Button, CommandButton } from '../../ui/button.js';
import { NumberField, type NumberFieldProps } from '../../ui/number-field.js';
import { decimalsFor, fixed, formatWeight } from '../../ui/numbers.js';
import { Facts, Section } from '../../ui/section.js';
import type { PosedColumn } from '../../viewport/poser.js';
import { RoleIcon } from '../role-icon.js';
import { AXES, Matrix, TripleRow, Triples } from './values.js';

function meshFacts(rig: Rig, node: number): [string, string][] {
  const mesh = rig.meshes[rig.nodes.meshes[node]];
  if (!mesh) return [];
  const vertices = mesh.primitives.reduce((sum, primitive) => sum + primitive.vertexCount, 0);
  return [
    ['Mesh', `${counted(vertices, 'vertex', 'vertices')} in ${counted(mesh.primitives.length, 'primitive')}`],
    ['Skin', rig.skins[rig.nodes.skins[node]]?.name ?? 'None: it is rigid'],
  ];
}

/** Its link is also the keyboard's way to a vertex. */
function FollowedBy({ followers: { vertices, heaviest, heaviestAt } }: { followers: Followers }): ReactNode {
  if (vertices === 0) return 'No vertex';
  return (
    <>
      {counted(vertices, 'vertex', 'vertices')},{' '}
      <Button
        className="link"
        title="Select the vertex that follows it most"
        disabled={!heaviestAt}
        onClick={() => heaviestAt && selectVertex(heaviestAt, getState().pane)}
      >
        up to {formatWeight(heaviest)}
      </Button>
    </>
  );
}

const CONSTRAINT_VERBS = { roll: 'rolls with', aim: 'aims at', rotation: 'turns with' };

export function JointInspector({ node }: { node: number }): ReactNode {
  const posed = useInspected();
  const posedByHand = useStore((state) => state.hand.nodes.has(node));
  const rig = posed?.view.rig;
  const followers = useMemo(() => rig && followersOf(rig, node), [rig, node]);
  if (!posed || !rig || !followers) return null;
  const { view } = posed;
  const { skeleton, restPose, bindPose, size } = posed.column.character;
  const role = skeleton.roles[node];
  const world = worldChannels(view.pose, node);
  const gap = gapBetween(restPose, bindPose, node);
  const constraint = rig.constraints.solved.find((entry) => entry.node === node);
  const jointFacts: [string, ReactNode][] = [
    ['Followed by', <FollowedBy key="followers" followers={followers} />],
    ['Rest from bind', isStill(gap, size) ? 'The same' : `${formatLength(gap.metres)}, ${fixed(gap.degrees, 1)}°`],
  ];
  return (
    <section className="subject" aria-label="Node">
      <header>
        <RoleIcon kind={role} />
        <h2 className="clipped" title={nodeName(rig, node)}>
          {nodeName(rig, node)}
        </h2>
        <span className="faint unclipped">
          {role}, node {node}
        </span>
        <CommandButton command="reset-joint" icon={RotateCcw} disabled={!posedByHand} />
      </header>
      <Facts facts={[...(role === 'joint' ? jointFacts : []), ...meshFacts(rig, node)]} />
      {role === 'socket' && (
        <p className="caption">In no skin’s list: it bends nothing, and carries what is below it.</p>
      )}
      {rig.springBones.includes(node) && (
        <p className="caption">A spring bone: it swings in the game, and is not simulated here.</p>
      )}
      {constraint && (
        <p className="caption">
          A constraint sets its rotation: it {CONSTRAINT_VERBS[constraint.kind]} {nodeName(rig, constraint.source)}, at{' '}
          {Math.round(constraint.weight * 100)}%.
        </p>
      )}
      <Section title="Local" aside={posedByHand ? 'posed by hand' : 'X, then Y, then Z'}>
        <LocalChannels key={node} posed={posed} node={node} />
      </Section>
      <Section title="World">
        <Triples label="World transform">
          <TripleRow name="Position" unit="m" cell={(axis) => fixed(world.translation[axis], decimalsFor(size))} />
          <TripleRow name="Rotation" unit="°" cell={(axis) => fixed(world.degrees[axis], 2)} />
          <TripleRow name="Scale" cell={(axis) => fixed(world.scale[axis], 3)} />
        </Triples>
      </Section>
      {skeleton.slots[node].map(({ skin, slot }, index) => (
        <Section
          key={`${skin}/${slot}`}
          title={`Slot ${slot} of ${rig.skins[skin].name}`}
          aside={`skin ${skin}`}
          folded={index > 0}
        >
          <p className="caption">
            Inverse bind{slot >= (rig.skins[skin].storedInverseBinds ?? 0) && ': none stored, so identity'}
          </p>
          <Matrix label="Inverse bind matrix" values={matrixAt(rig.skins[skin].inverseBinds, slot)} />
          <p className="caption">Skinning matrix: world × inverse bind</p>
          <Matrix label="Skinning matrix" values={matrixAt(view.palettes[skin].matrices, slot)} />
        </Section>
      ))}
    </section>
  );
}

/** A node's local transform, to read and to type over. */
function LocalChannels({ posed: { view, column }, node }: { posed: PosedColumn; node: number }): ReactNode {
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
  const row = (name: string, unit: string, fieldOf: (axis: number) => Omit<NumberFieldProps, 'label'>): ReactNode => (
    <TripleRow
      name={name}
      unit={unit}
      cell={(axis) => <NumberField label={`${name} ${AXES[axis]}`} {...fieldOf(axis)} />}
    />
  );
  return (
    <Triples label="Local transform">
      {row('Position', 'm', (axis) => ({
        value: metresOf(axis),
        decimals: decimalsFor(size),
        step: 10 ** Math.round(Math.log10(size / 200)),
        onCommit: (metres) => setLocal(node, 'translation', moveTo(axis, metres)),
      }))}
      {row('Rotation', '°', (axis) => ({
        value: degrees[axis],
        decimals: 2,
        onCommit: (value) => turnTo(degrees.with(axis, value) as Point),
      }))}
      {row('Scale', '', (axis) => ({
        value: scale[axis],
        decimals: 3,
        step: 0.1,
        onCommit: (value) => setLocal(node, 'scale', scale.with(axis, value)),
      }))}
    </Triples>
  );
}
