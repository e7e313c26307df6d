import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { selectScript } from '../../shared/inspect/select/scripts.js';
import { selectionOf } from '../../shared/inspect/select/selection.js';
import { rigOf } from '../fixtures/load.js';
import { person, stride } from '../fixtures/person.js';

describe('a script that selects in Maya or Blender', () => {
  it("gives a glTF's vertices by place, and a frame only of the file's own clips", async () => {
    const { builder, nodes } = person({ motion: stride });
    const rig = await rigOf(builder);
    const place = {
      vertices: [{ mesh: 0, primitive: 0, vertices: [0, 0, 1] }],
      joint: nodes.head,
      clip: rig.clips[0],
      time: 0.5,
    };
    expect(selectionOf(rig, place)).toMatchObject({
      meshes: [
        {
          name: 'Skin',
          points: [
            [0.01, 1, 0],
            [0, 1.01, 0],
          ],
        },
      ],
      joint: 'head',
      clip: { name: 'Move', start: 0, time: 0.5 },
    });
    expect(selectionOf(rig, { ...place, clip: { ...rig.clips[0], origin: 'generated' } }).clip).toBeNull();
    const controlPoints = [{ mesh: 0, primitive: 0, points: Uint32Array.of(7, 7) }];
    expect(selectionOf({ ...rig, source: { ...rig.source, controlPoints } }, place).meshes).toEqual([
      { name: 'Skin', numbers: [7] },
    ]);
  });

  it('keeps any name as text on its first line', () => {
    const plain = selectScript('Blender', { meshes: [], joint: null, clip: null }).split('\n');
    const names = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('"\nimport os', '\\', "'''", '$&'));
    const property = fc.property(names, (joint) => {
      const [first, ...rest] = selectScript('Blender', { meshes: [], joint, clip: null }).split('\n');
      expect(rest).toEqual(plain.slice(1));
      const [, literal] = /^PLACE = {"meshes": \[\], "joint": "((?:[\w .:|-]|\\U[0-9a-f]{8})*)", "clip": None}$/.exec(
        first,
      );
      expect(literal.replace(/\\U(.{8})/g, (_, hex) => String.fromCodePoint(Number.parseInt(hex, 16)))).toBe(joint);
    });
    fc.assert(property);
  });
});
