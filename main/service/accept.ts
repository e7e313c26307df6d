// Accepting a finding: its waiver goes into the model's config, and can be withdrawn from it.
import { addWaiver, removeWaiver, type WaiverName } from '../../shared/config/edit-waivers.js';
import { waiverText } from '../../shared/config/waivers.js';
import { InputError } from '../../shared/errors.js';
import type { Document } from './document.js';
import { editConfig } from './edit-config.js';
import type { Accepted, WaiverRequest } from './protocol.js';

export async function accept(document: Document, request: WaiverRequest): Promise<Accepted> {
  const reason = request.reason.trim();
  if (reason === '') throw new InputError('A waiver needs a reason.');
  return editConfig(document, (old, file) => addWaiver(old, waiverText(request, file, reason)));
}

export const withdraw = (document: Document, name: WaiverName): Promise<Accepted> =>
  editConfig(document, (old) => {
    const text = removeWaiver(old, name);
    if (text === old) throw new InputError('The config no longer has that waiver.');
    return text;
  });
