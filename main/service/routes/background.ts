import { basename } from 'node:path';
import { type Context, Hono } from 'hono';
import * as z from 'zod/mini';
import { InputError } from '../../../shared/errors.js';
import { reportOn } from '../../batch/check-models.js';
import { BaselineFinder } from '../../batch/find-baseline.js';
import { configPathFor, ruleOptionsOf } from '../../files/find-config.js';
import { projectPathsOf } from '../../files/project-paths.js';
import { type JobInput, type JobOutput, JobRunner, type OnPart } from '../../workers/job-runner.js';
import type { RuleOutcome } from '../background-jobs.js';
import type { BackgroundJobName, CheckResponse, Targets } from '../background-protocol.js';
import type { Document } from '../document.js';
import type { DocumentJobs } from '../document-worker.js';
import { bodyOf, configOf, type DocumentEnv, type ServiceParts, sendPacket } from './common.js';

const JOB = z.object({ target: z.string(), off: z._default(z.array(z.int()), []) });
const CHECK = z.extend(JOB, { run: z.optional(z.string()) });
const WORST = z.extend(JOB, { method: z.enum(['file', 'linear', 'dual-quaternion']) });
const POKES = z.extend(JOB, { clip: z.int() });
const COMPARE = z.object({ target: z.string(), old: z.string() });

export function backgroundRoutes({ documents, events, startWorker }: ServiceParts): Hono<DocumentEnv> {
  /** By document and job. */
  const latest = new Map<string, JobRunner<DocumentJobs>>();

  /** The thread ends with the job, the request or the document, or when the same job is asked for again. */
  async function runJob<Name extends BackgroundJobName>(
    { req, var: { document } }: Context<DocumentEnv>,
    name: Name,
    input: JobInput<DocumentJobs, Name>,
    onPart?: OnPart,
  ): Promise<JobOutput<DocumentJobs, Name>> {
    const signals = [req.raw.signal, document.closing];
    if (signals.some(({ aborted }) => aborted)) throw new InputError('The request was given up.');
    const runner = new JobRunner<DocumentJobs>(document.name, startWorker());
    const key = `${document.id} ${name}`;
    void latest.get(key)?.close();
    latest.set(key, runner);
    const stop = (): void => void runner.close();
    for (const signal of signals) signal.addEventListener('abort', stop);
    try {
      return await runner.run(
        name,
        input,
        (stage, fraction) => events.send({ type: 'job-progress', id: document.id, job: name, stage, fraction }),
        onPart,
      );
    } finally {
      for (const signal of signals) signal.removeEventListener('abort', stop);
      if (latest.get(key) === runner) latest.delete(key);
      stop();
    }
  }
  const packetOf = (document: Document): Promise<Uint8Array> => document.run('packDocument', undefined);

  return new Hono<DocumentEnv>()
    .get('/targets', async (context) => {
      const { config } = await configOf(context.var.document);
      return context.json({ defaultTarget: config.target, custom: config.targets } satisfies Targets);
    })
    .post('/check', async (context) => {
      const { document } = context.var;
      const found = await configOf(document);
      const { target, off, run } = await bodyOf(context, CHECK);
      const rules = ruleOptionsOf(found.config, target);
      const file = document.source.path;
      const baseline = await new BaselineFinder({ drop: document.configDrop }).find(file, found.path);
      await document.followProject(projectPathsOf(found));
      const packet = await packetOf(document);
      const sendFindings = ({ revision, rule, outcome }: RuleOutcome): void => {
        if (run === undefined) return;
        const { findings } = reportOn({ ...found, file }, outcome, baseline).report;
        events.send({ type: 'rule-findings', run, revision, rule, findings });
      };
      const input = { packet, rules, off, config: found.config };
      const { outcome, ...stamp } = await runJob(context, 'check', input, sendFindings);
      const { report, stale } = reportOn({ ...found, file }, outcome, baseline);
      return context.json({
        ...stamp,
        // A report gets mailed, so it names files without the user's folders.
        report: {
          ...report,
          file: document.name,
          config: report.config && basename(report.config),
          baseline: report.baseline && { ...report.baseline, file: basename(report.baseline.file) },
        },
        staleWaivers: stale.map((waiver) => ({ ...waiver, config: basename(waiver.config) })),
        configPath: configPathFor(found, file),
      } satisfies CheckResponse);
    })
    .post('/worst', async (context) => {
      const { document } = context.var;
      const { target: id, method, off } = await bodyOf(context, WORST);
      const { target } = ruleOptionsOf((await configOf(document)).config, id);
      if (!target) throw new InputError('Choose a target to compare with.');
      return context.json(await runJob(context, 'worst', { packet: await packetOf(document), target, method, off }));
    })
    .post('/covers', async (context) => {
      const { off } = await bodyOf(context, JOB);
      return sendPacket(
        context,
        await runJob(context, 'covers', { packet: await packetOf(context.var.document), off }),
      );
    })
    .post('/pokes', async (context) => {
      const { document } = context.var;
      const { target, ...request } = await bodyOf(context, POKES);
      const rules = ruleOptionsOf((await configOf(document)).config, target);
      return context.json(await runJob(context, 'pokes', { ...request, packet: await packetOf(document), rules }));
    })
    .post('/compare', async (context) => {
      const { document } = context.var;
      const request = await bodyOf(context, COMPARE);
      const rules = ruleOptionsOf((await configOf(document)).config, request.target);
      const [old, packet] = await Promise.all([documents.get(request.old), document].map(packetOf));
      return sendPacket(context, await runJob(context, 'compare', { old, packet, rules }));
    });
}
