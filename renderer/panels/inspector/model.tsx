import { type ReactNode, useMemo, useState } from 'react';
import { movedNodes } from '../../../shared/analysis/bind/bind-pose.js';
import { totalsOf } from '../../../shared/analysis/totals.js';
import { createPose, type Pose, samplePose, updateWorlds } from '../../../shared/animation/pose.js';
import { localChannels } from '../../../shared/inspect/explain-joint.js';
import { skeletonFacts } from '../../../shared/inspect/summary.js';
import { sizeOf } from '../../../shared/math/bounds.js';
import type { Clip } from '../../../shared/rig/clip.js';
import { nodeName, type Rig } from '../../../shared/rig/rig.js';
import { counted, formatLength } from '../../../shared/text.js';
import { selectNodeKeepingTab } from '../../state/selection.js';
import { clipOf, useStore } from '../../state/store.js';
import { Button } from '../../ui/button.js';
import { fixed } from '../../ui/numbers.js';
import { Facts, ListSection, Section } from '../../ui/section.js';
import type { Character } from '../../viewport/character.js';
import { Budgets } from './budgets.js';

const whole = (count: number): string => count.toLocaleString('en-US');

export function ModelInspector({ character }: { character: Character }): ReactNode {
  const { rig, skeleton, restPose, bindPose } = character;
  const clip = useStore(clipOf);
  const totals = useMemo(() => totalsOf(rig), [rig]);
  const facts = useMemo(() => skeletonFacts(rig, skeleton, restPose), [rig, skeleton, restPose]);
  const [width, height, depth] = sizeOf(character.restBounds).map(formatLength);
  const notes = [...new Set([...rig.notices, ...rig.source.notes])];
  const scaleOf = (node: number): string =>
    [...new Set(localChannels(restPose, node).scale.map((scale) => Number(scale.toPrecision(3))))].join(', ');
  const listed = (title: string, nodes: readonly number[], note: (node: number) => string): ReactNode =>
    nodes.length > 0 && (
      <>
        <p className="caption">{title}</p>
        <NodeList rig={rig} entries={nodes.map((node) => ({ node, note: note(node) }))} />
      </>
    );
  const numbered = (node: number): string => `node ${node}`;
  return (
    <div className="scroller">
      <Section title="Size at rest">
        <Facts
          facts={[
            ['Height', height],
            ['Width × depth', `${width} × ${depth}`],
            ...(facts.facing ? [['Facing', facts.facing] as const] : []),
          ]}
        />
      </Section>
      <Budgets />
      <Section title="Counts">
        <Facts
          facts={[
            ['Vertices', whole(totals.vertices)],
            ['Triangles', whole(totals.triangles)],
            ['Joints', whole(totals.joints)],
            ['Most influences', whole(totals.mostInfluences)],
            ['Materials', whole(totals.materials)],
            ['Morphs', whole(totals.morphs)],
          ]}
        />
      </Section>
      {rig.skins.length > 0 && (
        <>
          <Section title="Skeleton">
            <Facts
              facts={[
                ['Roots', whole(facts.roots.length)],
                ['Names', facts.namesakes.length > 0 ? `${facts.namesakes.length} repeated` : 'All unique'],
                ['Scale', facts.scaled.length > 0 ? `${counted(facts.scaled.length, 'node')} scaled` : '1 throughout'],
                ['Sockets', whole(facts.sockets.length)],
              ]}
            />
            {facts.roots.length > 1 && listed('Roots', facts.roots, numbered)}
            {listed('Repeated names', facts.namesakes, numbered)}
            {listed('Scaled', facts.scaled, (node) => `× ${scaleOf(node)}`)}
          </Section>
          <Section title="Rest against bind">
            <MovedJoints character={character} from={bindPose} to={restPose} />
          </Section>
        </>
      )}
      {clip && clip.origin !== 'generated' && (
        <Section title="First frame against rest" aside={clip.name} folded>
          <FirstFrame character={character} clip={clip} />
        </Section>
      )}
      {clip?.unbound && <UnboundTracks key={clip.name} names={clip.unbound} />}
      <ListSection title="Notices" items={notes}>
        {notes.map((note) => (
          <p key={note} className="prose">
            {note}
          </p>
        ))}
      </ListSection>
    </div>
  );
}

/** A longer list starts folded, so that the notices below it stay in sight. */
const MAX_UNFOLDED = 12;

/** One a line, by the end of its path, which is what tells them apart. */
function UnboundTracks({ names }: { names: readonly string[] }): ReactNode {
  return (
    <ListSection title="Unbound tracks" items={names} folded={names.length > MAX_UNFOLDED}>
      <p className="caption">The clip animates these, and the character lacks them</p>
      <ul>
        {names.map((name) => (
          <li key={name} className="prose" title={name}>
            {name.split('/').at(-1)}
          </li>
        ))}
      </ul>
    </ListSection>
  );
}

function FirstFrame({ character, clip }: { character: Character; clip: Clip }): ReactNode {
  const { rig, restPose } = character;
  const pose = useMemo(() => {
    const first = createPose(rig);
    samplePose(rig, clip, clip.start, first);
    updateWorlds(rig, first);
    return first;
  }, [rig, clip]);
  return <MovedJoints character={character} from={restPose} to={pose} />;
}

function MovedJoints({ character, from, to }: { character: Character; from: Pose; to: Pose }): ReactNode {
  const { rig, skeleton, size } = character;
  const moved = useMemo(() => movedNodes(from, to, skeleton.bones, size), [from, to, skeleton, size]);
  if (moved.length === 0) return <p className="prose">No joint moves.</p>;
  return (
    <>
      <p className="prose">
        {moved.length} of {skeleton.bones.length} move, the farthest first:
      </p>
      <NodeList
        rig={rig}
        entries={moved.map(({ node, metres, degrees }) => ({
          node,
          note: `${formatLength(metres)}, ${fixed(degrees, 1)}°`,
        }))}
      />
    </>
  );
}

const FIRST_ROWS = 4;
const MORE_ROWS = 50;

/** A few nodes, each with a note. A click selects one without leaving the list. */
function NodeList({ rig, entries }: { rig: Rig; entries: readonly { node: number; note: string }[] }): ReactNode {
  const [asked, setAsked] = useState(FIRST_ROWS);
  // "1 more…" would take as much room as the row it hides.
  const shown = entries.length === asked + 1 ? entries.length : asked;
  const selected = useStore((state) => state.node);

  return (
    <ul className="node-list">
      {entries.slice(0, shown).map(({ node, note }) => (
        <li key={node}>
          <Button aria-pressed={node === selected} onClick={() => selectNodeKeepingTab(node)}>
            <span className="clipped">{nodeName(rig, node)}</span>
            <span className="aside">{note}</span>
          </Button>
        </li>
      ))}
      {entries.length > shown && (
        <li>
          <Button className="faint" onClick={() => setAsked(shown + MORE_ROWS)}>
            {entries.length - shown} more…
          </Button>
        </li>
      )}
    </ul>
  );
}
