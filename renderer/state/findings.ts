// Checking the document shown, and going to what was found.

import { create } from 'zustand';
import type { CheckResponse, RuleFindings, Targets } from '../../main/service/background-protocol.js';
import { messageOf } from '../../shared/errors.js';
import type { ReportedFinding } from '../../shared/report/report.js';
import { requestJson } from '../service.js';
import { clipIndexOf, engineOf, viewOfFinding } from '../viewport/finding-view.js';
import { pollUntil } from '../viewport/poll.js';
import { cancelJob, DEBOUNCE_MS, runJob } from './background-jobs.js';
import { keepingPlace, keyOf, withRule } from './finding-order.js';
import { pointCamera } from './framing.js';
import { goToPose } from './go-to.js';
import { type Comparison, getState, setState, subscribe } from './store.js';
import { mounted } from './viewport-state.js';

interface FindingsState {
  /** The last result for this document. It stays, greyed, while the next is pending. */
  readonly checked: CheckResponse | null;
  /** Whether `checked` is for the revision and target shown. Only then may its numbers be used. */
  readonly fresh: boolean;
  /** The errors and warnings on show. While a check runs, each rule's take the place of those that it had before. */
  readonly listed: readonly ReportedFinding[];
  /** The check under way, and those of `listed` that it has found. */
  readonly running: { readonly run: string; readonly found: readonly ReportedFinding[] } | null;
  /** Why the checks could not run, such as a fault in the config. */
  readonly error: string | null;
  /** The `keyOf` the finding that is open. */
  readonly chosen: string | null;
}

const UNCHECKED: FindingsState = { checked: null, fresh: false, listed: [], running: null, error: null, chosen: null };

export const useFindings = create<FindingsState>(() => UNCHECKED);

export const problemsOf = (findings: readonly ReportedFinding[] = []): ReportedFinding[] =>
  findings.filter(({ severity }) => severity !== 'info');

/** Those that are for the revision and target shown: all of them, or the errors and warnings so far. */
export const currentFindingsOf = ({
  fresh,
  checked,
  running,
}: FindingsState): readonly ReportedFinding[] | undefined => (fresh ? checked?.report.findings : running?.found);

/** Whether its numbers may be used. */
export const isCurrent = ({ fresh, running }: FindingsState, finding: ReportedFinding): boolean =>
  fresh || (running?.found.includes(finding) ?? false);

let timer = 0;

/** Reads the config's targets. With `adopt`, its default target is chosen too. */
async function loadTargets(id: string, adopt: boolean): Promise<void> {
  const { defaultTarget, custom } = await requestJson<Targets>(`documents/${id}/targets`);
  const { character, target, customTargets } = getState();
  if (character?.document.id !== id) return;
  const wasCustom = customTargets.some((each) => each.id === target?.id);
  const kept = wasCustom ? (custom.find((each) => each.id === target?.id) ?? null) : target;
  const next = adopt && defaultTarget ? defaultTarget : kept;
  setState({ customTargets: custom, target: JSON.stringify(next) === JSON.stringify(target) ? target : next });
}

export async function check(adoptTarget = false): Promise<void> {
  const id = getState().character?.document.id;
  if (!id) return;
  useFindings.setState({ fresh: false, running: null, error: null });
  try {
    await loadTargets(id, adoptTarget);
    clearTimeout(timer);
    const run = crypto.randomUUID();
    useFindings.setState({ fresh: false, running: { run, found: [] } });
    const checked = await runJob<CheckResponse>('check', requestJson, { run });
    if (!checked) return;
    useFindings.setState(({ listed, chosen }) => ({
      checked,
      fresh: true,
      listed: keepingPlace(listed, problemsOf(checked.report.findings), chosen),
      running: null,
    }));
  } catch (error) {
    if (getState().character?.document.id !== id) return;
    useFindings.setState({ checked: null, listed: [], running: null, error: messageOf(error) });
  }
}

export function noteFindings({ run, revision, rule, findings }: RuleFindings): void {
  const { running, listed, chosen } = useFindings.getState();
  if (running?.run !== run || revision !== getState().character?.document.revision) return;
  const problems = problemsOf(findings);
  useFindings.setState({
    listed: keepingPlace(listed, withRule(listed, rule, problems), chosen),
    running: { run, found: [...running.found, ...problems] },
  });
}

/** On few cores a check would delay the first frame. A viewport that cannot draw holds it up only briefly. */
async function whenDrawn(): Promise<void> {
  const deadline = performance.now() + 3000;
  const isDrawn = (): boolean =>
    mounted.current?.viewport.composition?.request.panes.at(0)?.materials === getState().character?.materials;
  await pollUntil(() => isDrawn() || performance.now() > deadline);
}

/** Checks each document as it opens, and again after every change to it or to the target. */
export function keepChecking(): void {
  subscribe((state, previous) => {
    const [now, before] = [state.character, previous.character];
    if (now === before && state.target === previous.target) return;
    cancelJob('check');
    clearTimeout(timer);
    if (now?.document.id !== before?.document.id) {
      useFindings.setState(UNCHECKED);
      void whenDrawn().then(() => (getState().character?.document.id === now?.document.id ? check(true) : undefined));
    } else {
      useFindings.setState({ fresh: false, running: null });
      timer = window.setTimeout(() => void check(), DEBOUNCE_MS);
    }
  });
}

/**
 * Clip, frame, camera, joint, vertices and the view that shows it best. `beside` is a comparison that stays on show,
 * with its tab.
 */
export function goToFinding(finding: ReportedFinding, beside: Comparison | null = null): void {
  const { character, target, aspect } = getState();
  if (!character || !isCurrent(useFindings.getState(), finding)) return;
  useFindings.setState({ chosen: keyOf(finding) });
  const engine = engineOf(character, finding, target);
  // A comparison, or the chosen target, has a pane even where the finding has no need of it.
  const viewState = viewOfFinding(character, finding, target, (beside ?? target) && !engine ? aspect / 2 : aspect);
  const { annotations, overlays, time, slowLoop } = viewState;
  const { shading, differenceRange, node, highlights, hand, lods } = viewState;
  goToPose(
    { ...viewState, clip: clipIndexOf(character, finding) },
    {
      shading,
      differenceRange,
      node,
      highlights,
      hand,
      lods,
      explanation: { annotations, engine, skeleton: overlays.skeleton, time, slowLoop, looping: false },
      vertex: null,
      method: 'file',
      comparison: beside,
      inspectorTab: beside ? 'changes' : 'findings',
    },
  );
  pointCamera(viewState.orbit);
}

export function stepFinding(step: 1 | -1): void {
  const state = useFindings.getState();
  const { checked, listed, chosen } = state;
  const infos = checked?.report.findings.filter(({ severity }) => severity === 'info') ?? [];
  const findings = [...listed, ...infos].filter((finding) => isCurrent(state, finding));
  const at = findings.findIndex((finding) => keyOf(finding) === chosen);
  const next = findings.at(at < 0 ? Math.min(0, step) : (at + step) % findings.length);
  if (next) goToFinding(next);
}
