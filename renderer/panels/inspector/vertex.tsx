import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { explainVertex, type VertexRef } from '../../../shared/inspect/explain-vertex.js';
import { controlPointsOf } from '../../../shared/rig/control-points.js';
import { nodeName } from '../../../shared/rig/rig.js';
import { copyVertexScript } from '../../state/select-scripts.js';
import { deselectVertex, selectNode } from '../../state/selection.js';
import { useStore } from '../../state/store.js';
import { useInspected } from '../../state/viewport-state.js';
import { Button, IconButton } from '../../ui/button.js';
import { decimalsFor, fixed, formatWeight } from '../../ui/numbers.js';
import { cssOf, jointColour } from '../../viewport/surfaces/colours.js';
import { SelectIn } from '../select-in.js';
import { TripleRow, Triples } from './values.js';

/** A sum further from 1 than stored precision explains is pointed out. */
const sumTolerance = (influences: number, weightStep: number): number => Math.max(1e-4, (influences * weightStep) / 2);

export function VertexInspector({ vertex }: { vertex: VertexRef }): ReactNode {
  const posed = useInspected();
  const selected = useStore((state) => state.node);
  if (!posed) return null;
  const { view, column } = posed;
  const { rig } = view;
  const part = rig.parts[vertex.part];
  const { stored, morphed, influences, weightSum, position } = explainVertex(view, vertex);
  const decimals = decimalsFor(column.character.size);
  const tolerance = sumTolerance(influences.length, part.geometry.weightStep);
  const controlPoint = controlPointsOf(rig, { ...part, vertices: [vertex.vertex] })?.[0];
  const primitives = rig.meshes[part.mesh].primitives.length;
  return (
    <section className="subject" aria-label="Vertex">
      <header>
        <h2>Vertex {vertex.vertex}</h2>
        <span className="faint clipped">
          {nodeName(rig, part.node)}
          {primitives > 1 && `, primitive ${part.primitive}`}
          {controlPoint !== undefined && `, control point ${controlPoint}`}
          {column.label && ` · ${column.label}`}
        </span>
        <IconButton icon={X} label="Deselect the vertex" onClick={deselectVertex} />
      </header>
      {part.skin >= 0 && (
        <p className="caption">Slot → node → joint, its weight, and where it alone would put the vertex</p>
      )}
      <ul className="influences" aria-label="Influences">
        {[...influences.entries()].map(([order, { slot, node, weight, used, alone }]) => (
          <li key={order}>
            <Button
              aria-pressed={node !== null && node === selected}
              disabled={node === null}
              onClick={() => node !== null && selectNode(node)}
            >
              <span className="swatch" style={{ background: node === null ? undefined : cssOf(jointColour(node)) }} />
              <span className="clipped">
                <span className="faint">
                  {slot} → {node !== null && `${node} → `}
                </span>
                {node === null ? <span className="wrong">past the end of the list</span> : nodeName(rig, node)}
              </span>
              <span className={`weight ${weight > 0 ? '' : 'wrong'}`}>{formatWeight(weight)}</span>
              <span className="alone">{alone?.map((value) => fixed(value, decimals)).join('  ')}</span>
              <span className="used">
                {Math.abs(used - weight) <= tolerance ? '' : used === 0 ? 'ignored' : `as ${formatWeight(used)}`}
              </span>
            </Button>
          </li>
        ))}
      </ul>
      {influences.length > 0 ? (
        <p className="sum">
          Sum of weights{' '}
          <output className={Math.abs(weightSum - 1) <= tolerance ? '' : 'wrong'}>{formatWeight(weightSum)}</output>
        </p>
      ) : (
        <p className={`caption ${part.skin < 0 ? '' : 'wrong'}`}>
          {part.skin < 0 ? 'Rigid: it follows ' : 'No weights, so it stays with '}
          <Button className="link" onClick={() => selectNode(part.node)}>
            {nodeName(rig, part.node)}
          </Button>
          .
        </p>
      )}
      <Triples label="Vertex position">
        <TripleRow name="Stored" cell={(axis) => fixed(stored[axis], decimals)} />
        {part.geometry.morphs && <TripleRow name="Morphed" cell={(axis) => fixed(morphed[axis], decimals)} />}
        <TripleRow name="Final" unit="m" cell={(axis) => fixed(position[axis], decimals)} />
      </Triples>
      <SelectIn onChoose={(tool) => copyVertexScript(tool, rig, vertex)} />
    </section>
  );
}
