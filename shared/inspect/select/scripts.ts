// Python scripts that make a Selection in Maya and in Blender. Only their first line depends on the file.

import type { Selection } from './selection.js';

export const TOOLS = ['Maya', 'Blender'] as const;
export type Tool = (typeof TOOLS)[number];

/** All in ASCII and on one line, so that no name can end its string, and no editor's encoding can change it. */
function python(value: unknown): string {
  if (value === null) return 'None';
  if (typeof value === 'number') return String(value);
  if (Array.isArray(value)) return `[${value.map(python).join(', ')}]`;
  if (typeof value === 'object')
    return `{${Object.entries(value)
      .map((entry) => entry.map(python).join(': '))
      .join(', ')}}`;
  const spelt = (character: string): string => `\\U${character.codePointAt(0)?.toString(16).padStart(8, '0')}`;
  return `"${String(value).replace(/[^\w .:|-]/gu, spelt)}"`;
}

// A blank line ends each top-level block and none is inside one, as an interactive console demands.
const COMMON = String.raw`
import itertools, re

def named(name, items, name_of):
    # Importers add namespaces and numbers, and replace punctuation.
    def plain(text):
        return re.sub(r"FBXASC\d{3}|[\W_]", "", re.split("[:|]", text)[-1])
    tests = (lambda n: n == name, lambda n: plain(n) == plain(name), lambda n: plain(re.sub(r"\.\d{3}$", "", n)) == plain(name))
    return next((found for found in ([i for i in items if test(name_of(i))] for test in tests) if found), [])

def find(mesh, spaces):
    # Each space lists the vertices' places, Y up. The scene may have another origin and unit than the file.
    if "numbers" in mesh:
        return [n for n in mesh["numbers"] if n < len(spaces[0])]
    near, best = mesh["size"] * 2e-5, []
    cell = lambda p: tuple(int(x // near) for x in p)
    wanted = {tuple(c + d for c, d in zip(cell(p), step)) for p in mesh["points"] for step in itertools.product((-1, 0, 1), repeat=3)}
    for points in filter(None, spaces):
        box = [(min(axis), max(axis)) for axis in zip(*points)]
        scale = mesh["size"] / (sum((b - a) ** 2 for a, b in box) ** 0.5 or 1)
        fitted = [[(x - (a + b) / 2) * scale + c for x, (a, b), c in zip(p, box, mesh["centre"])] for p in points]
        for places in (points, fitted):
            best = max(best, [i for i, p in enumerate(places) if cell(p) in wanted], key=len)
    return best

def locate(mesh, items, name_of, spaces_of):
    candidates = named(mesh["name"], items, name_of) or ([] if "numbers" in mesh else items)
    found = max(((item, find(mesh, spaces_of(item))) for item in candidates), key=lambda pair: len(pair[1]), default=(None, []))
    if not found[1]:
        raise LookupError("These vertices of %s are not in this scene." % mesh["name"])
    return found
`;

const MAYA = `
from maya import cmds

def spaces_of(node):
    # A skinned mesh keeps its undeformed shape as an intermediate object.
    shapes = cmds.listRelatives(node, shapes=True, type="mesh", fullPath=True)
    flats = [cmds.xform(shape + ".vtx[*]", query=True, translation=True, **{space: True}) or [] for shape in shapes for space in ("objectSpace", "worldSpace")]
    return [list(zip(flat[0::3], flat[1::3], flat[2::3])) for flat in flats]

def select():
    leaf = lambda path: path.split("|")[-1]
    nodes = sorted({path.rsplit("|", 1)[0] for path in cmds.ls(type="mesh", long=True)})
    found = [locate(mesh, nodes, leaf, spaces_of) for mesh in PLACE["meshes"]]
    joints = named(PLACE["joint"], cmds.ls(type="transform", long=True), leaf) if PLACE["joint"] else []
    if PLACE["clip"]:
        cmds.currentTime("%fsec" % PLACE["clip"]["time"])
    cmds.select(joints[:1] + ["%s.vtx[%d]" % (node, n) for node, numbers in found for n in numbers], replace=True)
`;

const BLENDER = `
import bpy

def spaces_of(obj):
    local = [v.co for v in obj.data.vertices]
    return [[(x, z, -y) for x, y, z in local], local, [(x, z, -y) for x, y, z in (obj.matrix_world @ p for p in local)]]

def show_clip(rig, clip):
    scene = bpy.context.scene
    actions = [a for a in bpy.data.actions if "|%s|" % clip["name"] in a.name + "|" or a.name == "%s_%s" % (clip["name"], rig.name)]
    action = (named(clip["name"], bpy.data.actions, lambda a: a.name) + actions + [None])[0]
    start = scene.frame_start
    if action:
        data = rig.animation_data or rig.animation_data_create()
        if data.action and data.action != action:
            data.action.use_fake_user = True  # Or saving would drop it.
        data.action, start = action, action.frame_range[0]
    scene.frame_set(round(start + (clip["time"] - clip["start"]) * scene.render.fps / scene.render.fps_base))

def select():
    objects = bpy.context.view_layer.objects
    if objects.active and objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    found = [locate(mesh, [o for o in objects if o.type == "MESH"], lambda o: o.name, spaces_of) for mesh in PLACE["meshes"]]
    rigs = [r for r in (obj.find_armature() for obj, _ in found) if r] + [o for o in objects if o.type == "ARMATURE"]
    bones = named(PLACE["joint"], [b for r in rigs for b in r.pose.bones], lambda b: b.name) if PLACE["joint"] else []
    rig = bones[0].id_data if bones else (rigs + [None])[0]
    for obj in objects:
        obj.select_set(obj == rig or obj in dict(found))
    if bones:
        objects.active, rig.data.bones.active = rig, bones[0].bone
        for bone in rig.pose.bones:
            (bone if hasattr(bone, "select") else bone.bone).select = bone == bones[0]
    if rig and PLACE["clip"]:
        show_clip(rig, PLACE["clip"])
    for obj, numbers in reversed(found):
        for item in itertools.chain(obj.data.polygons, obj.data.edges, obj.data.vertices):
            item.select = False
        for n in numbers:
            obj.data.vertices[n].select = True
        if bones and bones[0].name in obj.vertex_groups:
            obj.vertex_groups.active_index = obj.vertex_groups[bones[0].name].index
        objects.active, obj.data.use_paint_mask_vertex = obj, True
    if found or bones:
        objects.active.hide_set(False)
        bpy.ops.object.mode_set(mode="WEIGHT_PAINT" if found else "POSE")
`;

export const selectScript = (tool: Tool, selection: Selection): string =>
  `PLACE = ${python(selection)}\n${COMMON}${tool === 'Maya' ? MAYA : BLENDER}\nselect()\n`;
