import { RotateCcw } from 'lucide-react';
import { type CSSProperties, type ReactNode, useMemo, useState } from 'react';
import { holdsMorphs, withExpression, withMorph } from '../../../shared/animation/hand-pose.js';
import type { Expression } from '../../../shared/asset/vrm/expressions.js';
import { clamp } from '../../../shared/math/clamp.js';
import { nodeName, type Rig } from '../../../shared/rig/rig.js';
import { commitPose, previewPose, resetMorphs } from '../../state/posing.js';
import { getState, useStore } from '../../state/store.js';
import { inspectedOf } from '../../state/viewport-state.js';
import { IconButton } from '../../ui/button.js';
import { matcherFor } from '../../ui/matcher.js';
import { NumberField } from '../../ui/number-field.js';
import { SearchField } from '../../ui/search-field.js';
import { sharedPrefixOf } from '../../ui/shared-prefix.js';
import { type RowSection, VirtualSections } from '../../ui/virtual-sections.js';
import type { Character } from '../../viewport/character.js';

export function MorphSliders({ character: { rig } }: { character: Character }): ReactNode {
  const [query, setQuery] = useState('');
  const posed = useStore((state) => holdsMorphs(state.hand));
  const sections = useMemo(() => sectionsOf(rig, query), [rig, query]);
  return (
    <>
      <div className="list-bar">
        <SearchField label="Search morphs" value={query} onChange={setQuery} />
        <IconButton icon={RotateCcw} label="Reset morphs" disabled={!posed} onClick={resetMorphs} />
      </div>
      {/* A new search starts at the top, with nothing folded. */}
      <VirtualSections key={query} sections={sections} empty="No morph has that name." />
    </>
  );
}

/** Maya starts each morph's name with its deformer's, as in "blendShape1.Smile". "Key.001" and "Blink.Left" have none. */
const DEFORMER = /^[^.]+\.(?!\d+$|(l|r|left|right)$)/i;

function sectionsOf(rig: Rig, query: string): RowSection[] {
  const matches = matcherFor(query);
  const { order, meshes, morphStarts } = rig.nodes;
  const expressions = rig.expressions
    .filter(({ name, binds }) => binds.length > 0 && matches(name))
    .map((expression) => ({ key: expression.name, content: <ExpressionSlider rig={rig} expression={expression} /> }));
  const groups = [...order]
    .filter((node) => morphStarts[node + 1] > morphStarts[node])
    .map((node) => {
      const { morphNames } = rig.meshes[meshes[node]];
      const { length } = sharedPrefixOf(morphNames, DEFORMER);
      const rows = morphNames.flatMap((name, morph) =>
        matches(name)
          ? {
              key: `${morph}`,
              content: <MorphSlider name={name} shown={name.slice(length)} index={morphStarts[node] + morph} />,
            }
          : [],
      );
      return { key: `${node}`, title: nodeName(rig, node), rows };
    });
  return [{ key: 'expressions', title: 'Expressions', rows: expressions }, ...groups].filter(
    ({ rows }) => rows.length > 0,
  );
}

/** `index` is the morph's place in `Pose.morphs`. It follows the clip until the user takes hold of it. */
function MorphSlider({ name, shown, index }: { name: string; shown: string; index: number }): ReactNode {
  const weight = useStore((state) => inspectedOf(state)?.view.pose.morphs[index] ?? 0);
  const held = useStore((state) => state.hand.morphs.has(index));
  const preview = (value: number): void => previewPose(withMorph(getState().hand, index, value));
  return <WeightSlider kind="morph" name={name} shown={shown} weight={weight} held={held} preview={preview} />;
}

function ExpressionSlider({ rig, expression }: { rig: Rig; expression: Expression }): ReactNode {
  const value = useStore((state) => state.hand.expressions.get(expression.name));
  const preview = (to: number): void => previewPose(withExpression(rig, getState().hand, expression, clamp(to, 0, 1)));
  return (
    <WeightSlider
      kind="expression"
      name={expression.name}
      weight={value ?? 0}
      held={value !== undefined}
      preview={preview}
    />
  );
}

interface WeightSliderProps {
  readonly kind: 'morph' | 'expression';
  readonly name: string;
  /** In the row, where that is less than the name. */
  readonly shown?: string;
  readonly weight: number;
  /** The user has set it. */
  readonly held: boolean;
  readonly preview: (weight: number) => void;
}

function WeightSlider({ kind, name, shown = name, weight, held, preview }: WeightSliderProps): ReactNode {
  // An expression often has the name of its one morph.
  const label = kind === 'morph' ? name : `${name} expression`;
  const commit = (): void => commitPose(`${kind} ${name}`);
  return (
    <div className={`morph ${held ? 'held' : ''}`}>
      <span className="clipped" title={name}>
        {shown}
      </span>
      <input
        type="range"
        aria-label={label}
        style={{ '--fill': `${weight * 100}%` } as CSSProperties}
        min={0}
        max={1}
        step={0.01}
        value={weight}
        onChange={(event) => preview(event.currentTarget.valueAsNumber)}
        onPointerUp={commit}
        onKeyUp={commit}
        onBlur={commit}
      />
      <NumberField
        label={`${label} weight`}
        value={weight}
        decimals={2}
        step={0.1}
        onCommit={(value) => {
          preview(value);
          commit();
        }}
      />
    </div>
  );
}
