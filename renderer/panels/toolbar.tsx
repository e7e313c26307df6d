import {
  Bone,
  Camera,
  ChevronLeft,
  Cpu,
  Eye,
  FolderOpen,
  Keyboard,
  Layers,
  Settings as SettingsIcon,
  Video,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { lodName } from '../../shared/rig/levels.js';
import { ENGINES } from '../../shared/skin/targets/engines.js';
import { describeProfile, profileFor } from '../../shared/skin/targets/profile.js';
import { commandOf } from '../state/commands.js';
import { showDocument } from '../state/documents.js';
import { showLods } from '../state/lods.js';
import { showBasis } from '../state/playback.js';
import { useProject } from '../state/project.js';
import { changeSettings } from '../state/settings.js';
import { NAVIGATIONS } from '../state/settings-schema.js';
import { shownDocumentOf, useStore } from '../state/store.js';
import { comparesSkins, METHOD_LABELS, setMethod, setShading, setTarget } from '../state/viewport-state.js';
import { Button, CommandButton, useShortcut } from '../ui/button.js';
import { type Choice, ChoiceMenu, Menu, MenuChoices, MenuCommand, MenuHeading, MenuSeparator } from '../ui/menu.js';
import { AXIS_VIEWS } from '../viewport/camera.js';
import { BACKEND_LABELS } from '../viewport/engine.js';
import { type Basis, SHADINGS, type Shading } from '../viewport/viewport-state.js';
import { SaveItems } from './save-items.js';

export function Toolbar(): ReactNode {
  const closed = useStore((state) => !state.character);
  const project = useProject((state) => state.project);
  const skeleton = useStore((state) => state.settings.skeleton);
  return (
    <header className="toolbar">
      {project && !closed && <BackButton name={project.name} />}
      <FileMenu />
      <fieldset disabled={closed} className={project && closed ? 'unneeded' : ''} aria-label="What the viewport shows">
        <ShadingMenu />
        <CommandButton command="skeleton" icon={Bone} aria-pressed={skeleton} />
        <OverlayMenu />
        <CameraMenu />
        <LodMenu />
        <span className="rule" />
        <div className="segments">
          {BASES.map((basis) => (
            <BasisButton key={basis.value} {...basis} />
          ))}
        </div>
        <span className="rule" />
        <MethodMenu />
        <TargetMenu />
      </fieldset>
      <span className="spacer" />
      <CommandButton command="save-picture" icon={Camera} disabled={closed} />
      <CommandButton command="shortcuts" icon={Keyboard} />
      <SettingsMenu />
      <BackendMenu />
    </header>
  );
}

function BackButton({ name }: { name: string }): ReactNode {
  const label = `Back to ${name}`;
  return (
    <Button
      className="button back"
      aria-label={label}
      title={`${label} (${useShortcut('back')})`}
      onClick={commandOf('back').run}
    >
      <ChevronLeft aria-hidden />
      <span className="clipped">{name}</span>
    </Button>
  );
}

function FileMenu(): ReactNode {
  const project = useProject((state) => state.project);
  const shown = useStore(shownDocumentOf);
  const documents = useStore((state) => state.documents);
  const hasNodes = useStore((state) => Boolean(state.character?.rig.nodes.count));
  return (
    <Menu
      label="File"
      icon={FolderOpen}
      text={shown?.name ?? project?.name ?? 'Open'}
      suffix={shown?.unsaved ? ' (edited)' : ''}
      className="file-name"
    >
      <MenuCommand command="open" />
      <MenuCommand command="open-folder" />
      <MenuCommand command="add-clips" disabled={!hasNodes} />
      <MenuCommand command="add-outfit" disabled={!hasNodes} />
      <MenuCommand command="bind" disabled={!hasNodes} />
      <MenuCommand command="compare" disabled={!hasNodes} />
      <MenuCommand command="open-sample" />
      <MenuSeparator />
      <SaveItems />
      <MenuCommand command="save-report" disabled={!shown} />
      <MenuCommand command="save-picture" disabled={!shown} />
      <MenuSeparator />
      <MenuCommand command="close" disabled={!shown && !project} />
      {shown && documents.length > 1 && (
        <>
          <MenuSeparator />
          <MenuHeading>Open files</MenuHeading>
          <MenuChoices
            value={shown.id}
            choices={documents.map(({ id, name, unsaved, changedOnDisk }) => ({
              value: id,
              label: name + (unsaved ? ' (edited)' : '') + (changedOnDisk ? ' (changed on disk)' : ''),
            }))}
            onChange={(chosen) => void showDocument(documents.find(({ id }) => id === chosen) ?? shown)}
          />
        </>
      )}
    </Menu>
  );
}

function ShadingMenu(): ReactNode {
  const chosen = useStore((state) => state.shading);
  const alone = useStore((state) => !comparesSkins(state));
  const current = chosen === 'difference' && alone ? 'shaded' : chosen;
  const choices = (Object.keys(SHADINGS) as Shading[]).map(
    (value): Choice<Shading> => ({
      value,
      label: SHADINGS[value],
      command: `shading-${value}`,
      ...(value === 'difference' && { disabled: alone, hint: 'How far apart two views side by side put the skin' }),
    }),
  );
  return (
    <ChoiceMenu
      label="View"
      icon={Eye}
      className="shading-name"
      value={current}
      choices={choices}
      onChange={setShading}
    />
  );
}

function OverlayMenu(): ReactNode {
  const settings = useStore((state) => state.settings);
  return (
    <Menu label="Overlays" icon={Layers}>
      {(['skeleton', 'names', 'axes', 'wire', 'grid', 'ghosts', 'trails', 'footprints', 'master'] as const).map(
        (flag) => (
          <MenuCommand key={flag} command={flag} checked={settings[flag]} />
        ),
      )}
    </Menu>
  );
}

function CameraMenu(): ReactNode {
  const orthographic = useStore((state) => state.orbit.orthographic);
  const follow = useStore((state) => state.settings.follow);
  return (
    <Menu label="Camera" icon={Video}>
      <MenuCommand command="frame-selection" />
      <MenuCommand command="frame-all" />
      <MenuSeparator />
      {Object.keys(AXIS_VIEWS).map((view) => (
        <MenuCommand key={view} command={`view-${view}`} />
      ))}
      <MenuSeparator />
      <MenuCommand command="orthographic" checked={orthographic} />
      <MenuCommand command="follow" checked={follow} />
    </Menu>
  );
}

function LodMenu(): ReactNode {
  const count = useStore((state) => state.character?.lodCount ?? 1);
  const lods = useStore((state) => state.lods);
  const comparing = useStore((state) => state.comparison !== null);
  if (count === 1) return null;
  const all = [...Array(count).keys()];
  const shown = comparing ? lods.slice(-1) : lods;
  const choices = [
    ...all.map((lod) => ({ value: String(lod), label: lodName(lod) })),
    { value: all.join(), label: 'Side by side', disabled: comparing },
  ];
  return (
    <Menu label="Level of detail" text={shown.length === count ? 'All LODs' : lodName(shown[shown.length - 1])}>
      <MenuChoices
        value={shown.join()}
        choices={choices}
        onChange={(value) => showLods(value.split(',').map(Number))}
      />
    </Menu>
  );
}

const BASES: readonly Choice<Basis>[] = [
  { value: 'bind', label: 'Bind', hint: 'The pose that the skin was bound in' },
  { value: 'rest', label: 'Rest', hint: 'The nodes’ default pose' },
  { value: 'clip', label: 'Clip', hint: 'The clip, at the playhead' },
];

function BasisButton({ value: basis, label, hint }: Choice<Basis>): ReactNode {
  const pressed = useStore((state) => state.character !== null && state.basis === basis);
  const impossible = useStore((state) => basis === 'clip' && state.clip === null);
  return (
    <Button
      aria-pressed={pressed}
      disabled={impossible}
      title={`${hint} (${useShortcut(`basis-${basis}`)})`}
      onClick={() => showBasis(basis)}
    >
      {label}
    </Button>
  );
}

function MethodMenu(): ReactNode {
  const method = useStore((state) => state.method);
  // For most files, their own method is simply linear.
  const hasOwn = useStore((state) => state.character?.rig.parts.some((part) => part.geometry.dualShares) ?? false);
  const choices: Choice<typeof method>[] = [
    ...(hasOwn ? [{ value: 'file', label: METHOD_LABELS.file } as const] : []),
    { value: hasOwn ? 'linear' : 'file', label: METHOD_LABELS.linear },
    { value: 'dual-quaternion', label: METHOD_LABELS['dual-quaternion'] },
    { value: 'both', label: 'Linear beside dual quaternion' },
  ];
  const current = choices.find(({ value }) => value === method) ?? choices[0];
  return <ChoiceMenu label="Skinning method" value={current.value} choices={choices} onChange={setMethod} />;
}

function TargetMenu(): ReactNode {
  const target = useStore((state) => state.target);
  const format = useStore((state) => state.character?.rig.source.format ?? 'gltf');
  const custom = useStore((state) => state.customTargets);
  const targets = [...ENGINES, ...custom];
  const choices = [
    { value: '', label: 'As authored' },
    ...targets.map((engine) => ({
      value: engine.id,
      label: engine.label,
      hint: describeProfile(profileFor(engine, format)),
    })),
  ];
  return (
    <Menu label="Target" text={target?.label ?? 'As authored'} className="target-name">
      <MenuChoices
        value={target?.id ?? ''}
        choices={choices}
        onChange={(id) => setTarget(targets.find((engine) => engine.id === id) ?? null)}
      />
    </Menu>
  );
}

function SettingsMenu(): ReactNode {
  const settings = useStore((state) => state.settings);
  return (
    <Menu label="Settings" icon={SettingsIcon}>
      <MenuHeading>Navigation and keys</MenuHeading>
      <MenuChoices
        value={settings.navigation}
        choices={NAVIGATIONS}
        onChange={(navigation) => changeSettings({ navigation })}
      />
      <MenuSeparator />
      <MenuHeading>Colour ramps</MenuHeading>
      <MenuChoices
        value={settings.ramps}
        choices={[
          { value: 'spectrum', label: 'Blue to red' },
          { value: 'colour-blind', label: 'Colour-blind safe' },
        ]}
        onChange={(ramps) => changeSettings({ ramps })}
      />
    </Menu>
  );
}

function BackendMenu(): ReactNode {
  const running = useStore((state) => state.backend);
  const chosen = useStore((state) => state.settings.backend);
  return (
    <Menu
      label="Renderer"
      icon={Cpu}
      text={running ? BACKEND_LABELS[running] : 'Starting'}
      className="quiet renderer-name"
    >
      <MenuChoices
        value={chosen}
        choices={[
          { value: 'auto', label: 'Automatic', hint: 'WebGPU where a real adapter exists, else WebGL2' },
          { value: 'webgpu', label: BACKEND_LABELS.webgpu },
          { value: 'webgl2', label: BACKEND_LABELS.webgl2 },
        ]}
        onChange={(backend) => changeSettings({ backend })}
      />
    </Menu>
  );
}
