# Imports FBX files, and writes each one's posed vertices and a digest of all that a repair must leave alone.
import hashlib
import json
import sys

import bpy
import numpy

# Debian's Blender 3.4 uses names that its NumPy has dropped.
numpy.bool = bool


def digest(rows):
    return hashlib.sha1(repr([tuple(row) for row in rows]).encode()).hexdigest()


def facts_of(thing):
    facts = [thing.name, thing.type, sorted(thing.keys())]
    if thing.type == "ARMATURE":
        facts += [sorted((bone.name, bone.parent.name if bone.parent else "") for bone in thing.data.bones)]
    if thing.type == "MESH":
        mesh = thing.data
        facts += [digest(vertex.co for vertex in mesh.vertices)]
        facts += [digest((*face.vertices, face.material_index, face.use_smooth) for face in mesh.polygons)]
        facts += [(layer.name, digest(corner.uv for corner in layer.data)) for layer in mesh.uv_layers]
        facts += [material and material.name for material in mesh.materials]
        facts += [key.name for key in mesh.shape_keys.key_blocks] if mesh.shape_keys else []
    return facts


def points_at(seconds):
    scene = bpy.context.scene
    frame = seconds * scene.render.fps / scene.render.fps_base
    scene.frame_set(int(frame), subframe=frame % 1)
    points = []
    for thing in scene.objects:
        if thing.type == "MESH":
            posed = thing.evaluated_get(bpy.context.evaluated_depsgraph_get())
            for vertex in posed.data.vertices:
                x, y, z = posed.matrix_world @ vertex.co
                points += [x, z, -y]
    return points


with open(sys.argv[-1]) as file:
    jobs = json.load(file)
for job in jobs:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=job["path"], anim_offset=0)
    job["facts"] = sorted(facts_of(thing) for thing in bpy.context.scene.objects)
    job["poses"] = [points_at(seconds) for seconds in job["times"]]
with open(sys.argv[-1], "w") as file:
    json.dump(jobs, file)
