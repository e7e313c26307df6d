// What renderer/headless.html offers, as `window.rigscope`, to a program that drives it.
import type { Finding } from '../../shared/checks/finding.js';
import type { VertexRef } from '../../shared/inspect/explain-vertex.js';
import type { Point } from '../../shared/math/bounds.js';
import type { Camera, CameraName, OverlayName, RampsName, ViewName } from '../../shared/picture.js';
import type { TargetProfile } from '../../shared/skin/targets/profile.js';
import type { Method } from '../../shared/skin/view.js';

export type Backend = 'webgl2' | 'webgpu';

export interface PoseRequest {
  /** An index into the Rig's clips, or null for the rest pose. */
  readonly clip: number | 'range-of-motion' | null;
  /** Seconds. */
  readonly time: number;
  readonly method: Method;
  readonly target?: TargetProfile | null;
}

/** Where the camera stands, relative to the posed model. Giving one from an earlier picture repeats it exactly. */
export interface Framing {
  readonly centre: Point;
  /** The posed model's diagonal, in metres. */
  readonly diagonal: number;
  /** Degrees. */
  readonly yaw: number;
  readonly distance: number;
}

export interface SkinningRequest extends PoseRequest {
  /** What skins the vertices: our vertex shader, or the CPU reference. */
  readonly skinning: 'gpu' | 'cpu';
  /** Either a direction to frame the model from, or a whole framing. */
  readonly camera: { readonly yaw: number } | Framing;
  /** Draws the mesh of this node alone. */
  readonly only?: number;
}

export interface PositionError {
  /** The farthest that a vertex on the GPU is from the CPU's, as a fraction of the posed model's diagonal. */
  readonly fraction: number;
  readonly part: number;
  readonly vertex: number;
}

/** One view of a picture. Several stand side by side. */
export interface ColumnRequest extends Omit<PoseRequest, 'time'> {
  readonly label?: string;
  /** Which of the open models, in the order that they were opened. The default is the first. */
  readonly model?: number;
  /** The level of detail. The default is 0, the finest. */
  readonly lod?: number;
  /** For another model than the leftmost. By part, two numbers a vertex: its part and vertex there, or -1. */
  readonly counterparts?: readonly Int32Array[];
}

/** A camera that is placed to fit the picture. Nodes and vertices are those of the rightmost column. */
export type CameraFit =
  | {
      /** Angles are in degrees. The default is three-quarter. */
      readonly from?: CameraName | { readonly yaw: number; readonly pitch: number };
      /** The default is as in the window: only along an axis. */
      readonly orthographic?: boolean;
      /** Frames what this node moves, instead of everything. */
      readonly node?: number;
      readonly zoom?: number;
    }
  /** Close up, from the side where least is in the way. */
  | { readonly vertex: VertexRef };

export interface Encoding {
  /** CSS pixels. */
  readonly width: number;
  readonly height: number;
  /** Device pixels to each. The default is 1. */
  readonly pixelRatio?: number;
  /** Gives WebP of this quality, from 0 to 1, instead of PNG. */
  readonly quality?: number;
}

export interface PictureRequest extends Encoding {
  readonly columns: readonly ColumnRequest[];
  /** Seconds. */
  readonly time?: number;
  /** The bind pose, whatever the columns' clips. */
  readonly bind?: boolean;
  readonly camera?: Camera | CameraFit;
  readonly view?: ViewName;
  readonly overlays?: readonly OverlayName[];
  readonly ramps?: RampsName;
  /** The selected node of the leftmost column. */
  readonly node?: number;
  /** Metres at the top of the difference view's ramp. */
  readonly differenceRange?: number;
  /** Without the legend, labels and axes. */
  readonly bare?: boolean;
}

/** `width` and `height` are those of one cell. */
export interface SheetRequest extends Omit<PictureRequest, 'time' | 'bind' | 'bare'> {
  readonly title: string;
  readonly subtitle: string;
  readonly cells: readonly { readonly time: number; readonly caption: string; readonly note: string }[];
  /** Cells in a row. */
  readonly across: number;
  /** The camera travels over the ground with the body. */
  readonly follow: boolean;
}

export interface DrawnPicture {
  /** A data: URL. */
  readonly url: string;
  /** Giving it to a later request repeats the framing exactly. */
  readonly camera: Camera;
}

export interface HeadlessPage {
  /** Rejects when that back end cannot start. Resolves to the name of the GPU. */
  start(backend: Backend): Promise<string>;
  /** Fetches documents that the service has open, in place of any before. Skinning comparisons use the first. For `hide`, see `findMeshNodes`. */
  open(ids: readonly string[], outsideImages: boolean, hide: readonly string[]): Promise<void>;
  /** Draws as the window does. */
  drawPicture(request: PictureRequest): Promise<DrawnPicture>;
  /** A contact sheet: one clip at several times, through one camera. */
  drawSheet(request: SheetRequest): Promise<DrawnPicture>;
  /** What the window shows when the finding is selected. `target` is the engine that the checks ran for. */
  drawFinding(
    finding: Finding,
    target: TargetProfile | null,
    encoding: Encoding,
    model?: number,
  ): Promise<DrawnPicture>;
  /** Re-encodes a picture's data: URL as WebP. `quality` runs from 0 to 1. */
  compress(url: string, quality: number): Promise<string>;
  /** Draws the model alone, on the plain background, filling the page. */
  drawSkinning(request: SkinningRequest): Promise<Framing>;
  /** The nodes whose meshes `drawSkinning` draws. */
  listMeshNodes(): number[];
  /** Reads the GPU's positions back, through the same shader code that draws. */
  measurePositions(request: PoseRequest): Promise<PositionError>;
  /** How many of Babylon's own skinning and animation objects exist. */
  countBabylonRigObjects(): number;
}
