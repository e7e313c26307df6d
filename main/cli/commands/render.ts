import { readFile, stat } from 'node:fs/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import { InputError } from '../../../shared/errors.js';
import {
  CAMERA_NAMES,
  type CameraName,
  OVERLAY_NAMES,
  type OverlayName,
  RAMPS_NAMES,
  type RampsName,
  type Size,
  sheetSize,
  VIEW_NAMES,
  type ViewName,
} from '../../../shared/picture.js';
import type { FileHash } from '../../../shared/report/sections.js';
import type { Clip } from '../../../shared/rig/clip.js';
import { frameAt } from '../../../shared/rig/frames.js';
import { besideLods, lodCountOf } from '../../../shared/rig/levels.js';
import { nodeName, type Rig } from '../../../shared/rig/rig.js';
import type { TargetProfile } from '../../../shared/skin/targets/profile.js';
import { didYouMean } from '../../../shared/suggest.js';
import { extensionOf } from '../../../shared/text.js';
import { loadHashed } from '../../files/load-rig.js';
import { sha256Of } from '../../files/model-file.js';
import { writeAtomically } from '../../files/write-file.js';
import { bytesOf, clipIdOf, HeadlessViewport } from '../../headless/headless-viewport.js';
import { sheetCells } from '../../headless/sheet-cells.js';
import { findClip } from '../../library/pose.js';
import type { Backend, ColumnRequest, PictureRequest, SheetRequest } from '../../service/headless-protocol.js';
import {
  loadOptionsOf,
  outsideImagesOption,
  parseCount,
  parseNumber,
  printNotices,
  rendererOption,
} from '../options.js';
import { guardInputs } from '../out-file.js';
import {
  addPoseOptions,
  chooseClip,
  chooseTime,
  findTarget,
  type PoseOptions,
  warnIfLinearOnly,
} from '../pose-options.js';

function parseCamera(text: string): RenderArguments['camera'] {
  const name = CAMERA_NAMES.find((known) => known === text);
  if (name) return name;
  const [yaw, pitch = 0, ...surplus] = text.split(',').map((angle) => (angle.trim() ? Number(angle) : Number.NaN));
  if (Number.isFinite(yaw) && Math.abs(pitch) <= 90 && surplus.length === 0) return { yaw, pitch };
  throw new InvalidArgumentError(
    `Expected ${CAMERA_NAMES.join(', ')}, or YAW,PITCH in degrees with a pitch from -90 to 90, such as 45,20.`,
  );
}

function parseOverlays(text: string, earlier: readonly OverlayName[] = []): OverlayName[] {
  const names = text.split(',').flatMap((typed) => {
    const name = OVERLAY_NAMES.find((known) => known === typed.trim());
    if (name || typed === 'none') return name ?? [];
    throw new InvalidArgumentError(`Expected none, or some of ${OVERLAY_NAMES.join(', ')} with commas between.`);
  });
  return [...earlier, ...names];
}

function parseLod(text: string): RenderArguments['lod'] {
  if (text === 'all') return text;
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Expected all, or a level of detail counted from 0.');
}

function parseSize(text: string): Size {
  const [, width, height = width] = /^(\d+)(?:[x×](\d+))?$/i.exec(text) ?? [];
  if (Number(width) >= 16 && Number(height) >= 16) return { width: Number(width), height: Number(height) };
  throw new InvalidArgumentError('Expected WIDTHxHEIGHT in pixels, each 16 or more, such as 1280x720.');
}

const between = (min: number, max: number) => (text: string) => {
  const value = parseNumber(text);
  if (value < min || value > max) throw new InvalidArgumentError(`Expected a number from ${min} to ${max}.`);
  return value;
};

export function register(program: Command): void {
  addPoseOptions(program.command('render').description('draw a pose, or a contact sheet of a clip, as PNG'))
    .argument('<file>', 'the model')
    .requiredOption('--out <file.png>', 'where to write')
    .addOption(new Option('--bind', 'the bind pose').conflicts(['clip', 'time', 'frame', 'sheet']))
    .addOption(new Option('--view <view>', 'how to shade the skin').choices(VIEW_NAMES).default('shaded'))
    .option('--joint <name|index>', 'the joint to mark, and whose weights --view weights shows')
    .option('--lod <level|all>', 'the level of detail, or all side by side (default: 0, the finest)', parseLod)
    .option('--overlay <names>', `none, or some of ${OVERLAY_NAMES.join(',')} (default: grid)`, parseOverlays)
    .addOption(new Option('--ramps <colours>', 'for weights and heat maps').choices(RAMPS_NAMES).default('spectrum'))
    .option('--camera <name|yaw,pitch>', `${CAMERA_NAMES.join(', ')}, or degrees`, parseCamera)
    .option('--focus <name|index>', 'frame what this joint moves, instead of the whole model')
    .option('--zoom <factor>', 'move closer (above 1) or back off (below 1)', between(0.01, 1000))
    .addOption(
      new Option('--projection <kind>', 'default: orthographic along an axis').choices(['perspective', 'orthographic']),
    )
    .option('--size <WxH>', 'in pixels (default: 1024x1024, or 280x320 for each cell of a sheet)', parseSize)
    .option('--scale <factor>', 'multiply the size, text and lines included', between(1, 4), 1)
    .addOption(
      new Option('--sheet', 'a contact sheet of the clip (default: the range of motion)').conflicts(['time', 'frame']),
    )
    .option('--cells <count>', 'pictures on the sheet (default: 12, or every step of the range of motion)', parseCount)
    .option('--columns <count>', 'cells in a row of the sheet', parseCount)
    .option('--follow', "move the sheet's camera with the body")
    .addOption(rendererOption())
    .addOption(outsideImagesOption())
    .action(runRender);
}

interface RenderArguments extends PoseOptions {
  readonly out: string;
  readonly bind?: boolean;
  readonly view: ViewName;
  readonly joint?: string;
  readonly lod?: number | 'all';
  readonly overlay?: readonly OverlayName[];
  readonly ramps: RampsName;
  readonly camera?: CameraName | { readonly yaw: number; readonly pitch: number };
  readonly focus?: string;
  readonly zoom?: number;
  readonly projection?: 'perspective' | 'orthographic';
  readonly size?: Size;
  readonly scale: number;
  readonly sheet?: boolean;
  readonly cells?: number;
  readonly columns?: number;
  readonly follow?: boolean;
  readonly renderer: Backend;
}

const PICTURE: Size = { width: 1024, height: 1024 };
const CELL: Size = { width: 280, height: 320 };
/** Device pixels a side. Past them a browser gives a smaller or an empty canvas, and no error. */
const MAX_PIXELS = { picture: 4096, sheet: 16_000 };
const MAX_CELLS = 400;
const METHOD_LABELS = { file: '', linear: 'Linear', 'dual-quaternion': 'Dual quaternion' };

async function runRender(file: string, options: RenderArguments): Promise<void> {
  checkUsage(options);
  await guardInputs(options.out, [file]);
  const target = await findTarget(file, options);
  const { rig, hashes } = await loadHashed(file, options.anim, loadOptionsOf(options));
  if (rig.nodes.count === 0) throw new InputError(`${rig.name}: It has no mesh or skeleton to draw.`);
  printNotices(rig);
  await guardTexture(options.out, hashes);
  const request = requestFor(rig, target, options);
  const viewport = await HeadlessViewport.start(options.renderer, true);
  try {
    await viewport.open(file, options.anim, options.outsideImages, loadOptionsOf(options));
    const drawn = 'cells' in request ? viewport.call('drawSheet', request) : viewport.call('drawPicture', request);
    await writeAtomically(options.out, bytesOf((await drawn).url));
  } finally {
    await viewport.close();
  }
}

function checkUsage({ out, view, joint, focus, lod, sheet, cells, columns, follow }: RenderArguments): void {
  if (extensionOf(out) !== 'png') throw new InputError(`render writes PNG, so --out must end in .png, unlike ${out}.`);
  if (view === 'weights' && (joint ?? focus) === undefined) throw new InputError('--view weights needs --joint.');
  if (view === 'difference' && lod === 'all')
    throw new InputError('--view difference shows one level, so give --lod a number.');
  if (!sheet && (cells ?? columns ?? follow)) throw new InputError('--cells, --columns and --follow need --sheet.');
  if (cells !== undefined && cells > MAX_CELLS) throw new InputError(`--cells can be at most ${MAX_CELLS}.`);
}

/** "knight.png" is as natural a name for the picture as it is for the knight's texture. */
async function guardTexture(out: string, hashes: readonly FileHash[]): Promise<void> {
  if (!(await stat(out).catch(() => null))?.isFile()) return;
  const existing = sha256Of(await readFile(out).catch(() => ''));
  const used = hashes.find(({ sha256 }) => sha256 === existing);
  if (used) throw new InputError(`--out cannot be ${out}, because that is the model's ${used.name}.`);
}

function requestFor(rig: Rig, target: TargetProfile | null, options: RenderArguments): PictureRequest | SheetRequest {
  const { sheet, bind, scale, projection } = options;
  const clip = bind ? null : (chooseClip(rig, options) ?? (sheet ? findClip(rig, 'range-of-motion') : null));
  const views = columnsFor({ clip: clipIdOf(rig, clip), method: options.method ?? 'file', target }, options.view);
  const columns = atLods(views, rig, options.lod);
  const defaultSize = sheet ? CELL : PICTURE;
  const size = options.size ?? {
    ...defaultSize,
    width: Math.min(defaultSize.width * columns.length, MAX_PIXELS.picture),
  };
  checkSize(size, scale, 'picture');
  const focus = findNode(rig, options.focus);
  const request: PictureRequest = {
    ...size,
    pixelRatio: scale,
    columns,
    view: options.view,
    ramps: options.ramps,
    overlays: options.overlay ?? ['grid'],
    node: findNode(rig, options.joint) ?? focus,
    camera: {
      from: options.camera,
      orthographic: projection && projection === 'orthographic',
      node: focus,
      zoom: options.zoom,
    },
  };
  return sheet && clip ? sheetFor(request, rig, clip, options) : { ...request, bind, time: chooseTime(clip, options) };
}

/** The difference view has the file as authored on the left, and how it was asked to be skinned on the right. */
function columnsFor(column: ColumnRequest, view: ViewName): ColumnRequest[] {
  const { clip, method, target = null } = column;
  const methodLabel = METHOD_LABELS[warnIfLinearOnly(target, method) ? 'linear' : method];
  const asked = { ...column, label: [target?.label, methodLabel].filter(Boolean).join(', ') };
  if (view !== 'difference') return [asked];
  if (!asked.label) throw new InputError('--view difference needs --target or --method, to compare with the file.');
  return [{ clip, method: 'file', label: 'As authored' }, asked];
}

function atLods(columns: ColumnRequest[], rig: Rig, asked: RenderArguments['lod']): ColumnRequest[] {
  const count = lodCountOf(rig);
  if (typeof asked === 'number' && asked >= count) {
    const known = count > 1 ? `Its levels are 0 to ${count - 1}` : 'It has only level 0';
    throw new InputError(`${rig.name} has no level of detail ${asked}. ${known}.`);
  }
  if (asked === undefined || count === 1) return columns;
  return columns.flatMap((column) => besideLods(column, asked === 'all' ? [...Array(count).keys()] : [asked]));
}

function sheetFor(request: PictureRequest, rig: Rig, clip: Clip, options: RenderArguments): SheetRequest {
  const cells = sheetCells(rig, clip, options.cells);
  // Somewhat wider than tall, as a screen is.
  const fitting = Math.ceil(Math.sqrt((cells.length * request.height * 1.2) / request.width));
  const across = Math.min(cells.length, options.columns ?? Math.ceil(cells.length / Math.ceil(cells.length / fitting)));
  checkSize(sheetSize(request, cells.length, across), options.scale, 'sheet');
  const [first, last] = [clip.start, clip.end].map((time) => frameAt(time, clip.frameRate));
  const frames = `frames ${first} to ${last} at ${Number(clip.frameRate.toFixed(3))} fps`;
  return {
    ...request,
    title: rig.name,
    subtitle: [clip.name, frames, request.columns.at(-1)?.label].filter(Boolean).join(' · '),
    cells,
    across,
    follow: options.follow ?? false,
  };
}

function checkSize({ width, height }: Size, scale: number, kind: keyof typeof MAX_PIXELS): void {
  const [wide, tall] = [width, height].map((length) => Math.round(length * scale));
  if (Math.max(wide, tall) <= MAX_PIXELS[kind]) return;
  throw new InputError(`The ${kind} would be ${wide}x${tall} pixels, and can be at most ${MAX_PIXELS[kind]} a side.`);
}

/** A name takes precedence over an index. Among nodes of one name, a joint is preferred. */
function findNode(rig: Rig, nameOrIndex: string | undefined): number | undefined {
  if (nameOrIndex === undefined) return undefined;
  const nodes = [...rig.nodes.order].filter((node) => !rig.source.insertedNodes.includes(node));
  const joints = new Set(rig.skins.flatMap((skin) => [...skin.joints]));
  const preferJoints = (list: number[]): number[] =>
    list.some((node) => joints.has(node)) ? list.filter((node) => joints.has(node)) : list;
  const named = preferJoints(nodes.filter((node) => nodeName(rig, node).normalize() === nameOrIndex.normalize()));
  if (named.length === 1) return named[0];
  if (named.length > 1)
    throw new InputError(`${rig.name} has several nodes named "${nameOrIndex}"; give an index: ${named.join(', ')}.`);
  if (/^\d+$/.test(nameOrIndex) && Number(nameOrIndex) < rig.nodes.count) return Number(nameOrIndex);
  const names = preferJoints(nodes).map((node) => nodeName(rig, node));
  throw new InputError(`${rig.name} has no joint "${nameOrIndex}". ${didYouMean(nameOrIndex, names)}`);
}
