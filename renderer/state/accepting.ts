// Accepting a finding, by a waiver in the config, and taking that back.
import type { Accepted, WaiverRequest } from '../../main/service/protocol.js';
import { CONFIG_NAME } from '../../shared/config/config.js';
import type { Waiver } from '../../shared/config/waivers.js';
import { messageOf } from '../../shared/errors.js';
import type { ReportedFinding } from '../../shared/report/report.js';
import { post, requestJson } from '../service.js';
import { check, useFindings } from './findings.js';
import { notify } from './notices.js';
import { download } from './saving.js';
import { getState } from './store.js';

/** Rejects with the reason where the config cannot be written. */
export function acceptFinding({ rule, subject, magnitude }: ReportedFinding, reason: string): Promise<void> {
  return editConfig('waivers', { rule, subject, magnitude, reason }, 'Accepted');
}

export function withdrawWaiver(waiver: Waiver): void {
  editConfig('withdraw', waiver, 'Withdrawn').catch((error) => notify('error', messageOf(error), 'waiver'));
}

async function editConfig(route: 'waivers' | 'withdraw', body: WaiverRequest | Waiver, done: string): Promise<void> {
  const id = getState().character?.document.id;
  const path = useFindings.getState().checked?.configPath;
  const { unwritten } = await requestJson<Accepted>(`documents/${id}/${route}`, post(body));
  if (unwritten === null) notify('done', `${done} in ${path}`, 'waiver');
  else {
    download(new Blob([unwritten], { type: 'application/json' }), CONFIG_NAME);
    notify('notice', `${done} in this window only, until you put the downloaded ${CONFIG_NAME} in place.`, 'waiver');
  }
  void check();
}
