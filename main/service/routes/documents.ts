import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import { RULE_IDS } from '../../../shared/checks/catalogue.js';
import { parseClipEdit } from '../../../shared/edit/clip-edit.js';
import { InputError } from '../../../shared/errors.js';
import { HUMAN_BONES } from '../../../shared/humanoid/human-bones.js';
import { pack } from '../../../shared/io/packet.js';
import { parseRepairRequest } from '../../../shared/repairs/offers.js';
import { isFrameRate } from '../../../shared/rig/frames.js';
import { ruleOptionsOf } from '../../files/find-config.js';
import { accept, withdraw } from '../accept.js';
import { correctHumanoid } from '../correct-humanoid.js';
import type { Document } from '../document.js';
import type { EditLog, ReplayableEdit } from '../edit-log.js';
import type { EditResult } from '../protocol.js';
import { bodyOf, configOf, type DocumentEnv, sendPacket } from './common.js';

const EDIT = z.discriminatedUnion('type', [
  z.object({ type: z.literal('clip'), edit: z.unknown() }),
  z.object({ type: z.literal('repair'), request: z.unknown(), target: z.string(), off: z.optional(z.array(z.int())) }),
  z.object({ type: z.literal('bind') }),
  z.object({ type: z.literal('rename-clip'), clipKey: z.string(), name: z.string().check(z.regex(/\S/)) }),
  z.object({ type: z.literal('remove-piece'), name: z.string() }),
  z.object({ type: z.literal('remove-clip'), clipKey: z.string() }),
  z.object({ type: z.literal('frame-rate'), clipKey: z.string(), frameRate: z.number().check(z.refine(isFrameRate)) }),
]);
const WAIVER = z.object({ rule: z.enum(RULE_IDS), subject: z.string(), magnitude: z.number(), reason: z.string() });
const WAIVER_NAME = z.object({ file: z.optional(z.string()), rule: z.enum(RULE_IDS), subject: z.string() });
const HUMANOID = z.object({ bones: z.nullable(z.partialRecord(z.enum(HUMAN_BONES), z.int().check(z.minimum(0)))) });
const SAVE = z.discriminatedUnion('format', [
  z.object({ format: z.literal('glb'), outsideImages: z.optional(z.boolean()) }),
  z.object({ format: z.literal('fbx') }),
  z.object({ format: z.literal('unity'), clip: z.int() }),
]);

async function parseEdit(document: Document, edit: z.infer<typeof EDIT>): Promise<ReplayableEdit> {
  if (edit.type === 'clip') return { type: 'clip', edit: parseClipEdit(edit.edit) };
  if (edit.type !== 'repair') return edit;
  const { config } = await configOf(document);
  const options = { ...ruleOptionsOf(config, edit.target), off: edit.off };
  return { type: 'repair', request: parseRepairRequest(edit.request), options };
}

async function step(
  { req, var: { document } }: Context<DocumentEnv>,
  next: (log: EditLog) => EditLog,
): Promise<EditResult> {
  let place: Pick<EditResult, 'clip' | 'clipKey'> = {};
  const outcome = await document.edit(Number(req.query('generation')), (before) => {
    const after = next(before);
    const edit = (after.applied.length < before.applied.length ? before : after).applied.at(-1);
    if (edit?.type === 'clip') place = { clip: edit.edit.clip };
    else if (edit && 'clipKey' in edit) place = { clipKey: edit.clipKey };
    return after;
  });
  return { ...outcome, ...place, document: document.info };
}

export const documentRoutes = new Hono<DocumentEnv>()
  .get('/model', async (context) => {
    const { document } = context.var;
    const known = context.req.query('materials');
    const forFile = context.req.query('for') === 'file';
    return sendPacket(context, await document.run('model', { info: document.info, known, forFile }));
  })
  .get('/clip-source', async (context) => {
    const { document } = context.var;
    return sendPacket(
      context,
      await document.run('clipSource', { info: document.info, clipKey: context.req.query('clip') }),
    );
  })
  .post('/edits', async (context) => {
    const edit = await parseEdit(context.var.document, await bodyOf(context, EDIT));
    return context.json(await step(context, (log) => log.with(edit)));
  })
  .post('/undo', async (context) => context.json(await step(context, (log) => log.undo())))
  .post('/redo', async (context) => context.json(await step(context, (log) => log.redo())))
  .post('/revert', (context) => context.var.document.revert().then(() => context.json({})))
  .post('/waivers', async (context) => context.json(await accept(context.var.document, await bodyOf(context, WAIVER))))
  .post('/withdraw', async (context) =>
    context.json(await withdraw(context.var.document, await bodyOf(context, WAIVER_NAME))),
  )
  .post('/humanoid', async (context) => {
    const { document } = context.var;
    if (Number(context.req.query('generation')) !== document.info.generation)
      throw new InputError(`${document.name} has just been reloaded, so that correction was not made.`);
    return context.json(await correctHumanoid(document, (await bodyOf(context, HUMANOID)).bones));
  })
  .post('/export', async (context) =>
    sendPacket(context, pack(await context.var.document.export(await bodyOf(context, SAVE)))),
  )
  .post('/saved', async (context) => {
    context.var.document.markSaved(await bodyOf(context, z.array(z.int())));
    return context.json(context.var.document.info);
  });
