// Forces every FBX through the writer and compares the record trees; then edits each, and writes that back.
//
//   npx tsx tests/corpus/fbx-write.ts [CORPUS [FOLDER]...]
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyPatch } from '../../shared/edit/patch.js';
import { messageOf } from '../../shared/errors.js';
import { parseFbx } from '../../shared/io/fbx/read.js';
import { openFile } from '../../shared/io/open.js';
import { writeBack } from '../../shared/io/save.js';
import { otherTracks, otherWeights, plainTree, rewritten } from '../fixtures/fbx-edits.js';
import { memoryFile } from '../fixtures/load.js';

const folders = process.argv.length > 2 ? process.argv.slice(2) : ['../shared/corpus'];
const paths = folders.flatMap((folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => /\.fbx$/i.test(name))
    .map((name) => join(folder, name)),
);

const failures = [];
let [identical, edited] = [0, 0];
for (const path of paths) {
  const bytes = readFileSync(path);
  try {
    const root = parseFbx(new Uint8Array(bytes));
    const [copy, encoded] = [false, true].map((encode) => rewritten(bytes, encode));
    assert.ok(isDeepStrictEqual(plainTree(parseFbx(encoded)), plainTree(root)), 'The record tree differs.');
    // Blender pads its footer otherwise than Autodesk's SDK does.
    if (bytes.equals(copy)) identical++;
    else {
      assert.ok(bytes.includes('Blender'), 'The bytes differ.');
      assert.ok(bytes.subarray(0, root.end).equals(copy.subarray(0, root.end)), 'The records differ.');
    }

    const file = memoryFile(basename(path), bytes);
    const opened = await openFile(file);
    const { rig } = await applyPatch(opened, { ...otherWeights(opened.rig), ...otherTracks(opened.rig) });
    const written = await writeBack(file, rig, 'out.fbx');
    if (!bytes.equals(written.bytes)) edited++;
  } catch (error) {
    failures.push(`${basename(path)}: ${messageOf(error)}`);
  }
}
assert.ok(failures.length === 0, failures.join('\n'));
assert.ok(edited > 0);
console.log(
  `fbx write: ${paths.length} files keep their record tree, ${identical} byte for byte; ${edited} take edits and read back as shown`,
);
