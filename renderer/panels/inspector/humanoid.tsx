// The humanoid map on a figure, and the means to correct it.
import { type ReactNode, useMemo, useRef, useState } from 'react';
import {
  entriesOf,
  type HumanBone,
  type HumanBones,
  missingBonesOf,
  REQUIRED_BONES,
} from '../../../shared/humanoid/human-bones.js';
import { BASIS_LABELS, foundHumanoidOf, humanoidOf } from '../../../shared/humanoid/map/humanoid.js';
import { nodeName, type Rig } from '../../../shared/rig/rig.js';
import { counted } from '../../../shared/text.js';
import { useFindings } from '../../state/findings.js';
import {
  assignBone,
  chooseBone,
  denyHumanoid,
  discardDraft,
  downloadCorrections,
  resetHumanoid,
  useHumanoid,
} from '../../state/humanoid.js';
import { useStore } from '../../state/store.js';
import { Button } from '../../ui/button.js';
import { matcherFor } from '../../ui/matcher.js';
import { SearchField } from '../../ui/search-field.js';
import { VirtualList } from '../../ui/virtual-list.js';
import type { Character } from '../../viewport/character.js';
import { BONE_STATES, type BoneState, boneLabel, HumanoidFigure } from './humanoid-figure.js';

export function HumanoidPanel({ character }: { character: Character }): ReactNode {
  const { rig } = character;
  const { bone, draft, error } = useHumanoid();
  const [humanoid, found] = [humanoidOf(rig), foundHumanoidOf(rig)?.bones ?? {}];
  const bones = draft ?? humanoid?.bones ?? {};
  const missing = missingBonesOf(bones);
  const isCorrected = rig.source.correctedBones !== undefined;
  const describe = (each: HumanBone): { state: BoneState; text: string } => {
    const node = bones[each];
    const changed = node !== found[each];
    if (node !== undefined)
      return changed
        ? { state: 'corrected', text: `${nodeName(rig, node)}, corrected` }
        : { state: 'mapped', text: nodeName(rig, node) };
    if (!humanoid && !draft) return { state: 'optional', text: 'no joint' };
    if (REQUIRED_BONES.includes(each)) return { state: 'missing', text: 'no joint, required' };
    return changed
      ? { state: 'corrected', text: 'no joint, corrected' }
      : { state: 'optional', text: 'no joint, optional' };
  };
  return (
    <div className="scroller humanoid">
      <p className="prose" role="status">
        {!draft
          ? summaryOf(rig)
          : missing.length > 0
            ? `Not kept yet: ${missing.length > 2 ? counted(missing.length, 'required bone') : missing.map(boneLabel).join(' and ')} must have a joint.`
            : error
              ? 'Not kept.'
              : 'Retargeting…'}
      </p>
      {error && (
        <p role="alert" className="prose wrong">
          {error}
        </p>
      )}
      <HumanoidFigure chosen={bone} describe={describe} onChoose={chooseBone} />
      <ul className="bone-legend" aria-hidden>
        {Object.entries(BONE_STATES).map(([state, label]) => (
          <li key={state}>
            <span className={`bone-dot ${state}`} /> {label}
          </li>
        ))}
      </ul>
      {bone ? (
        <BoneEditor key={bone} character={character} bone={bone} bones={bones} text={describe(bone).text} />
      ) : (
        <p className="caption">Click a dot to see its joint, or to give it another.</p>
      )}
      <footer>
        <div className="humanoid-actions">
          {draft && missing.length + (error ? 1 : 0) > 0 && (
            <Button className="button" onClick={discardDraft}>
              Discard changes
            </Button>
          )}
          <Button className="button" onClick={resetHumanoid} title="Go back to the map that Rigscope found">
            Reset all
          </Button>
          {humanoid && !draft && (
            <Button className="button" onClick={denyHumanoid}>
              Not a humanoid
            </Button>
          )}
        </div>
        <Destination onDisk={character.document.watched} isCorrected={isCorrected} />
      </footer>
    </div>
  );
}

function summaryOf(rig: Rig): string {
  const [humanoid, found] = [humanoidOf(rig), foundHumanoidOf(rig)];
  if (!humanoid)
    return rig.source.correctedBones === false
      ? 'Not a humanoid, as the config says.'
      : 'Not a humanoid. To map it all the same, give joints to its bones.';
  const basis = BASIS_LABELS[(found ?? humanoid).basis];
  const corrected = found && humanoid.basis === 'config' ? `, with ${BASIS_LABELS.config}` : '';
  return `${counted(entriesOf(humanoid.bones).length, 'bone')}, from ${basis}${corrected}.`;
}

function BoneEditor({
  character,
  bone,
  bones,
  text,
}: {
  character: Character;
  bone: HumanBone;
  bones: HumanBones;
  text: string;
}): ReactNode {
  const { rig, skeleton } = character;
  const selected = useStore((state) => state.node);
  const [query, setQuery] = useState('');
  const [marked, setMarked] = useState<number>();
  const listRef = useRef<HTMLDivElement>(null);
  const joints = useMemo(() => {
    const others = new Set([...rig.source.insertedNodes, ...(rig.source.pieces ?? []).flatMap(({ nodes }) => nodes)]);
    const isMesh = (node: number): boolean =>
      rig.nodes.meshes[node] >= 0 && skeleton.children[node].length === 0 && skeleton.roles[node] !== 'joint';
    return [...rig.nodes.order].filter((node) => !others.has(node) && !isMesh(node));
  }, [rig, skeleton]);
  const matches = matcherFor(query);
  const rows = joints.filter((node) => matches(nodeName(rig, node)));
  const current = rows.indexOf(marked ?? bones[bone] ?? -1);
  const boneOf = new Map(entriesOf(bones).map(([each, node]) => [node, each]));
  const found = foundHumanoidOf(rig)?.bones[bone];
  const assign = (node: number | undefined): void => {
    setMarked(undefined);
    if (node !== bones[bone]) assignBone(bone, node);
  };
  const canAssign = selected !== null && selected !== bones[bone] && joints.includes(selected);
  return (
    <section className="bone-editor" aria-label={boneLabel(bone)}>
      <p className="prose clipped">
        <b>{boneLabel(bone)}</b> <span className="faint">{text}</span>
      </p>
      <div className="humanoid-actions">
        <Button className="button" disabled={!canAssign} onClick={() => assign(selected ?? undefined)}>
          <span className="clipped">Assign {canAssign ? nodeName(rig, selected) : 'selected'}</span>
        </Button>
        <Button className="button" disabled={bones[bone] === undefined} onClick={() => assign(undefined)}>
          Clear
        </Button>
        <Button className="button" disabled={bones[bone] === found} onClick={() => assign(found)}>
          Reset
        </Button>
      </div>
      <SearchField
        label="Find a joint to assign"
        value={query}
        onChange={setQuery}
        onEnter={() => {
          setMarked(rows.at(Math.max(0, current)));
          listRef.current?.focus();
        }}
      />
      <VirtualList
        label="Joints. Enter assigns one"
        role="listbox"
        rows={rows}
        current={current}
        empty="No joint has that name."
        listRef={listRef}
        onChoose={(node) => setMarked(node)}
        onKey={(key) => {
          if (key === 'Enter' && current >= 0) assign(rows[current]);
          return key === 'Enter';
        }}
        describe={(node) => {
          const own = boneOf.get(node);
          return {
            onClick: () => assign(node),
            children: (
              <>
                <span className="clipped">{nodeName(rig, node)}</span>
                <span className="aside">{own && boneLabel(own)}</span>
              </>
            ),
          };
        }}
      />
    </section>
  );
}

function Destination({ onDisk, isCorrected }: { onDisk: boolean; isCorrected: boolean }): ReactNode {
  const path = useFindings((state) => state.checked?.configPath);
  if (onDisk) return <p className="caption">Corrections go into {path ?? 'the config'}</p>;
  return (
    <p className="caption">
      Rigscope has only a copy of this file, so corrections last for this window.{' '}
      {isCorrected && (
        <Button className="link" onClick={() => void downloadCorrections()}>
          Download the config
        </Button>
      )}
    </p>
  );
}
