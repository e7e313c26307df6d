import type { ReactNode } from 'react';
import { REQUIRED_BONES } from '../../../shared/humanoid/human-bones.js';
import { useCompare } from '../../state/compare.js';
import { showInspectorTab } from '../../state/selection.js';
import { useStore } from '../../state/store.js';
import { type Tab, Tabs } from '../../ui/tabs.js';
import type { Character } from '../../viewport/character.js';
import { Changes } from '../findings/changes.js';
import { Findings, FindingsLabel } from '../findings/findings.js';
import { HumanoidPanel } from './humanoid.js';
import { JointInspector } from './joint.js';
import { ModelInspector } from './model.js';
import { MorphSliders } from './morphs.js';
import { VertexInspector } from './vertex.js';

export function Inspector({ character }: { character: Character | null }): ReactNode {
  const current = useStore((state) => state.inspectorTab);
  const comparing = useCompare((state) => state.old !== null);
  const tabs: Tab[] = [
    { id: 'findings', label: <FindingsLabel />, content: character && <Findings /> },
    { id: 'model', label: 'Model', content: character && <ModelInspector character={character} /> },
    { id: 'selection', label: 'Selection', content: character && <Selection /> },
  ];
  if (character && character.rig.nodes.count >= REQUIRED_BONES.length)
    tabs.push({ id: 'humanoid', label: 'Humanoid', content: <HumanoidPanel character={character} /> });
  if (comparing) tabs.push({ id: 'changes', label: 'Changes', content: <Changes /> });
  if (character?.rig.nodes.restMorphs.length)
    tabs.push({ id: 'morphs', label: 'Morphs', content: <MorphSliders character={character} /> });
  return <Tabs label="Inspector" tabs={tabs} current={current} onChange={showInspectorTab} />;
}

function Selection(): ReactNode {
  const node = useStore((state) => state.node);
  const vertex = useStore((state) => state.vertex);
  return (
    <div className="scroller">
      {vertex && <VertexInspector vertex={vertex} />}
      {node !== null && <JointInspector node={node} />}
      {!vertex && node === null && (
        <p className="hint">
          Click the surface to see what moves a vertex. Click a bone, or a row of the hierarchy, to see a joint.
        </p>
      )}
    </div>
  );
}
