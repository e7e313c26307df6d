import { findMeshNodes, withoutMeshes } from '../../shared/rig/shown-meshes.js';
import { fetchModelForFile } from '../service.js';
import '@fontsource-variable/inter/wght.css';
import type { HeadlessPage } from '../../main/service/headless-protocol.js';
import { fetchModel } from '../service.js';
import { gpuNameOf } from '../viewport/engine.js';
import { Poser } from '../viewport/poser.js';
import { Viewport } from '../viewport/viewport.js';
import { drawSheet } from './contact-sheet.js';
import { createContext2D, PictureRenderer } from './pictures.js';
import { SkinningVerifier } from './skinning-verifier.js';

const poser = new Poser();
let viewport: Viewport;
let verifier: SkinningVerifier;
let pictures: PictureRenderer;

const rigscope: HeadlessPage = {
  async start(backend) {
    // Each alphabet is a file of its own, which would otherwise arrive after the first name that needs it is drawn.
    await Promise.all([...document.fonts].map((face) => face.load()));
    viewport = await Viewport.create(document.body, backend, poser, {
      onNotice: (text) => console.info(`Notice: ${text}`),
      onLost: () => console.error('The GPU was lost.'),
    });
    return gpuNameOf(viewport.renderer.engine);
  },
  async open(ids, outsideImages, hide) {
    const whole = await Promise.all(ids.map((id) => (outsideImages ? fetchModel(id) : fetchModelForFile(id))));
    const models = whole.map(({ rig, ...model }) => ({ ...model, rig: withoutMeshes(rig, findMeshNodes(rig, hide)) }));
    verifier = new SkinningVerifier(viewport.renderer, models[0]);
    pictures = new PictureRenderer(viewport, poser, models);
  },
  drawPicture: (request) => pictures.draw(request),
  drawSheet: (request) => drawSheet(pictures, request),
  drawFinding: (...args) => pictures.drawFinding(...args),
  async compress(url, quality) {
    const picture = await createImageBitmap(await (await fetch(url)).blob());
    const ctx = createContext2D({ width: picture.width, height: picture.height, pixelRatio: 1 });
    ctx.drawImage(picture, 0, 0);
    return ctx.canvas.toDataURL('image/webp', quality);
  },
  drawSkinning: (request) => verifier.draw(request),
  listMeshNodes: () => [...new Set(verifier.model.rig.parts.map(({ node }) => node))],
  measurePositions: (request) => verifier.measurePositions(request),
  countBabylonRigObjects() {
    const { skeletons, animationGroups, animatables, morphTargetManagers } = viewport.renderer.scene;
    return skeletons.length + animationGroups.length + animatables.length + morphTargetManagers.length;
  },
};

Object.assign(window, { rigscope });
