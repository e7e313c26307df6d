// Puts one file's corrections to the humanoid map into the text of a valid config, or takes them out.
import type { NamedBones } from '../humanoid/map/corrections.js';
import { appendTo, listsIn, membersIn, parsed, removeFrom, valuesIn } from './edit-text.js';
import { fileKey } from './waivers.js';

/** As the last override, so that no other outranks it. */
export function addCorrections(config: string, glob: string, bones: NamedBones): string {
  const fields = Object.entries(bones).map(([bone, joint]) => ` "${bone}": ${JSON.stringify(joint)}`);
  const value = bones && `{${fields.join(',')} }`;
  return appendTo(config, 'overrides', `{ "files": ${JSON.stringify(glob)}, "humanoid": ${value} }`);
}

/** From the overrides for that glob alone. Their other settings stay. */
export function removeCorrections(config: string, glob: string): string {
  for (const list of listsIn(config, 'overrides')) {
    const entries = valuesIn(config, list.start);
    for (const [at, entry] of entries.entries()) {
      const { files, humanoid } = parsed(config, entry) as { files: string | string[]; humanoid?: unknown };
      if (humanoid === undefined || [files].flat().some((each) => fileKey(each) !== fileKey(glob))) continue;
      const members = membersIn(config, entry.start);
      const own = members.findIndex(({ key }) => key === 'humanoid');
      const without =
        members.length > 2 ? removeFrom(config, entry, members, own) : removeFrom(config, list, entries, at);
      return removeCorrections(without, glob);
    }
  }
  return config;
}
