# Times Blender's automatic weights on the mesh and bones in a JSON file, and prints the CPU time in milliseconds.
import json
import sys
import time

import bpy

with open(sys.argv[-1]) as file:
    model = json.load(file)
bpy.ops.wm.read_factory_settings(use_empty=True)
mesh = bpy.data.meshes.new("Body")
mesh.from_pydata(model["points"], [], model["faces"])
body = bpy.data.objects.new("Body", mesh)
armature = bpy.data.objects.new("Armature", bpy.data.armatures.new("Armature"))
for each in (body, armature):
    bpy.context.collection.objects.link(each)
    each.select_set(True)
bpy.context.view_layer.objects.active = armature
bpy.ops.object.mode_set(mode="EDIT")
for head, tail in model["bones"]:
    bone = armature.data.edit_bones.new("Joint")
    bone.head, bone.tail = head, tail
bpy.ops.object.mode_set(mode="OBJECT")

start = time.process_time()
bpy.ops.object.parent_set(type="ARMATURE_AUTO")
elapsed = time.process_time() - start
assert all(vertex.groups for vertex in mesh.vertices), "Bone heat failed."
print("milliseconds", 1000 * elapsed)
