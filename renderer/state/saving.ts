// Saving: the model, a clip, a picture or the sign-off report.

import type { DocumentInfo, Exported, Saved, SaveRequest, Session } from '../../main/service/protocol.js';
import { isPosed } from '../../shared/animation/hand-pose.js';
import type { Finding } from '../../shared/checks/finding.js';
import { messageOf } from '../../shared/errors.js';
import { checkReportHtml } from '../../shared/report/check-report.js';
import { type ChangePicture, drawChanges } from '../../shared/report/diff-pictures.js';
import { comparisonOf, type DiffPage } from '../../shared/report/diff-report.js';
import { createReport } from '../../shared/report/report.js';
import { FINDING_PICTURE, factsOf, hasPicture, PICTURE_QUALITY } from '../../shared/report/sections.js';
import { counted, extensionOf } from '../../shared/text.js';
import { desktop, post, requestJson, requestPacket } from '../service.js';
import type { Character } from '../viewport/character.js';
import { pollUntil } from '../viewport/poll.js';
import { Poser } from '../viewport/poser.js';
import type { Viewport } from '../viewport/viewport.js';
import { type Compared, useCompare } from './compare.js';
import { noteDocument } from './documents.js';
import { editsSent } from './edits.js';
import { useFindings } from './findings.js';
import { notify } from './notices.js';
import { allowsOutsideImages, withoutOutsideImages } from './outside-images.js';
import { frameOf } from './playback.js';
import { clipOf, getState } from './store.js';
import { mounted, viewportStateOf } from './viewport-state.js';

type SavePicker = (options: object) => Promise<FileSystemFileHandle>;

async function saveOnDesktop(id: string, request: SaveRequest): Promise<Saved | null> {
  const outcome = (await desktop?.saveDialog(id, request)) ?? null;
  if (outcome && 'error' in outcome) throw new Error(outcome.error);
  for (const document of (await requestJson<Session>('session')).documents) noteDocument(document);
  return outcome;
}

async function saveInBrowser(id: string, request: SaveRequest): Promise<Saved | null> {
  const exported = await requestPacket<Exported>(`documents/${id}/export`, post(request));
  const pick = (window as { showSaveFilePicker?: SavePicker }).showSaveFilePicker;
  // The picker opens only soon after a click, which a long export outlasts.
  if (!pick || !navigator.userActivation.isActive) {
    // A download may be cancelled without a word to the page, so the edits still count as unsaved.
    download(new Blob([exported.bytes]), exported.name);
    return exported;
  }
  // With one type on offer, a slip in the dialog cannot replace an FBX or a texture.
  const types = [{ accept: { 'application/x-rigscope': [`.${extensionOf(exported.name)}`] } }];
  const handle = await pick({ suggestedName: exported.name, types, excludeAcceptAllOption: true }).catch(
    (error: Error) => (error.name === 'AbortError' ? null : Promise.reject(error)),
  );
  if (!handle) return null;
  // The browser writes to a temporary file, which replaces the chosen one on closing.
  const file = await handle.createWritable();
  await file.write(exported.bytes);
  await file.close();
  noteDocument(await requestJson<DocumentInfo>(`documents/${id}/saved`, post(exported.edits)));
  return { ...exported, name: handle.name };
}

/** Saves the character shown as a GLB or into its FBX, or its clip for Unity. The user names the file; nothing is replaced unasked. */
export async function saveShown(format: SaveRequest['format']): Promise<void> {
  const { character, clip } = getState();
  if (!character) return;
  const request: SaveRequest =
    format === 'glb'
      ? { format, outsideImages: character.outsideImages.length > 0 && (await allowsOutsideImages([character])) }
      : format === 'fbx'
        ? { format }
        : { format, clip: clip ?? -1 };
  try {
    await editsSent();
    const saved = await (desktop ? saveOnDesktop : saveInBrowser)(character.document.id, request);
    if (!saved) return;
    const notes = [...saved.notes, ...(isPosed(getState().hand) ? ['Posing by hand is not saved.'] : [])];
    notify(notes.length > 0 ? 'notice' : 'done', [`Saved ${saved.name}`, ...notes].join('\n'), 'save');
  } catch (error) {
    notify('error', `Not saved. ${messageOf(error)}`, 'save');
  }
}

/** Saves the viewport as it stands, named by file, clip and frame, so that a note to the rigger needs no caption. */
export async function savePicture(): Promise<void> {
  const state = getState();
  const { current } = mounted;
  if (!state.character || !current) return;
  const pose = state.basis === 'clip' ? `${clipOf(state)?.name} ${frameOf(state)}` : state.basis;
  const [shown, size] = [{ ...viewportStateOf(state), tool: 'select' } as const, current.size()];
  const captureWithout = async (viewport: Viewport): Promise<HTMLCanvasElement> => {
    const columns = await Promise.all(
      shown.columns.map(async (column) => ({ ...column, character: await withoutOutsideImages(column.character) })),
    );
    return pollUntil(() => viewport.capture({ ...shown, columns }, size));
  };
  try {
    const asShown = await allowsOutsideImages(shown.columns.map(({ character }) => character));
    const picture = await (asShown
      ? pollUntil(() => current.viewport.capture(shown, size))
      : inSpareViewport(captureWithout));
    picture.toBlob(
      (png) => png && download(png, `${state.character?.document.name.replace(/\.[^.]*$/, '')} ${pose}.png`),
    );
  } catch (error) {
    notify('error', `The picture was not saved. ${messageOf(error)}`, 'save');
  }
}

/** Lends a viewport of its own, so that the user's picture and playback go on undisturbed. */
async function inSpareViewport<T>(use: (viewport: Viewport, poser: Poser) => Promise<T>): Promise<T> {
  const { Viewport } = await import('../viewport/viewport.js');
  const poser = new Poser();
  const viewport = await Viewport.create(document.createElement('div'), getState().backend ?? 'webgl2', poser, {
    onNotice() {},
    onLost() {},
  });
  try {
    return await use(viewport, poser);
  } finally {
    viewport.dispose();
  }
}

type Pictures = Pick<DiffPage, 'worstPicture' | 'changePictures'> &
  Record<'findings' | 'newErrors', (string | undefined)[]>;

async function picturesOf(
  character: Character,
  findings: readonly Finding[],
  compared: Compared | null,
): Promise<Pictures> {
  const { target } = getState();
  const shown = compared ? [compared.before, character] : [character];
  const drawn = (await allowsOutsideImages(shown)) ? shown : await Promise.all(shown.map(withoutOutsideImages));
  const { PictureRenderer } = await import('../headless/pictures.js');
  return inSpareViewport(async (viewport, poser) => {
    const pictures = new PictureRenderer(viewport, poser, drawn);
    const encoding = { ...FINDING_PICTURE, pixelRatio: 1.5, quality: PICTURE_QUALITY };
    const drawAll = async (some: readonly Finding[]): Promise<(string | undefined)[]> => {
      const urls: (string | undefined)[] = [];
      for (const finding of some)
        urls.push(
          hasPicture(finding)
            ? (await pictures.drawFinding(finding, target, encoding, drawn.length - 1)).url
            : undefined,
        );
      return urls;
    };
    const draw = async (request: ChangePicture): Promise<string> =>
      (await pictures.draw({ ...encoding, ...request })).url;
    return {
      findings: await drawAll(findings),
      newErrors: await drawAll(compared?.result.newErrors ?? []),
      ...(compared && (await drawChanges(compared, [compared.before.rig, character.rig], target, draw))),
    };
  });
}

/** While an older export is being compared, the changes follow the findings. */
export async function saveReport(): Promise<void> {
  const { character, session } = getState();
  const { checked, fresh } = useFindings.getState();
  if (!character) return;
  if (!checked || !fresh) return notify('notice', 'The report can be saved once the checks have finished.', 'report');
  const { old, compared, error: notCompared } = useCompare.getState();
  if (old && !compared && !notCompared)
    return notify('notice', 'The report can be saved once the comparison has finished.', 'report');
  const { name } = character.document;
  const { report, staleWaivers, hashes, edits } = checked;
  notify('done', 'Making the report…', 'report');
  try {
    const pictures = await picturesOf(character, report.findings, compared);
    const notices =
      edits > 0
        ? [`This is the file after ${counted(edits, 'edit')} in Rigscope. The hash is of the file before them.`]
        : [];
    if (notCompared) notices.push(`It was not compared with the older export. ${notCompared}`);
    const facts = factsOf(character.rig, hashes);
    const changes =
      compared &&
      comparisonOf({
        ...pictures,
        result: compared.result,
        before: { file: compared.before.document.name, facts: factsOf(compared.before.rig, compared.oldHashes) },
        after: {
          file: name,
          facts,
          pictures: pictures.newErrors,
          clipNames: character.rig.clips.map((clip) => clip.name),
        },
      });
    const evidence = { facts, pictures: pictures.findings };
    const meta = { version: session?.version ?? '', date: new Date(), notices };
    const page = checkReportHtml(createReport([report], staleWaivers, 'error'), [evidence], meta, changes ?? undefined);
    download(new Blob([page], { type: 'text/html' }), `${name.replace(/\.[^.]*$/, '')} report.html`);
  } catch (error) {
    notify('error', `The report was not saved. ${messageOf(error)}`, 'report');
  }
}

/** Hands a file to the browser's downloads, or in Electron to a Save dialog. Both make the name safe for the disk. */
export function download(content: Blob, name: string): void {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
