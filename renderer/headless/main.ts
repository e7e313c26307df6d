import type { HeadlessPage } from '../../main/service/headless-protocol.js';
import { fetchModel } from '../service.js';
import { gpuNameOf } from '../viewport/engine.js';
import { Stage } from '../viewport/stage.js';
import { Proof } from './proof.js';

let stage: Stage;
let proof: Proof;

const rigscope: HeadlessPage = {
  async start(backend) {
    stage = await Stage.create(document.getElementById('scene') as HTMLCanvasElement, backend, {
      onNotice: (text) => console.info(text),
      onLost: () => console.error('The GPU was lost.'),
    });
    return gpuNameOf(stage.engine);
  },
  async open(id) {
    proof = new Proof(stage, await fetchModel(id));
  },
  drawProof: (request) => proof.draw(request),
  measurePositions: (request) => proof.measurePositions(request),
  countBabylonRigObjects() {
    const { skeletons, animationGroups, animatables, morphTargetManagers } = stage.scene;
    return skeletons.length + animationGroups.length + animatables.length + morphTargetManagers.length;
  },
};

Object.assign(window, { rigscope });
