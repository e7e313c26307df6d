import { CircleCheck, FileText, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { CheckResponse } from '../../../main/service/background-protocol.js';
import { RULES } from '../../../shared/checks/catalogue.js';
import { isIncomplete } from '../../../shared/checks/finding.js';
import type { ReportedFinding } from '../../../shared/report/report.js';
import { counted } from '../../../shared/text.js';
import { keyOf } from '../../state/finding-order.js';
import { check, problemsOf, useFindings } from '../../state/findings.js';
import { Button, CommandButton, IconButton } from '../../ui/button.js';
import { ListSection, Section } from '../../ui/section.js';
import { FindingCard, SeverityIcon } from './finding-card.js';
import { JobProgressBar } from './job-progress.js';
import { SourceNote } from './source-note.js';

export function FindingsLabel(): ReactNode {
  const problems = problemsOf(useFindings((state) => state.checked)?.report.findings);
  return (
    <>
      Findings{' '}
      {problems.length > 0 && <span className={`tally severity-${problems[0].severity}`}>{problems.length}</span>}
    </>
  );
}

export function Findings(): ReactNode {
  const { checked, fresh, listed, running, error } = useFindings();
  return (
    <>
      <div className="verdict">
        <Verdict checked={fresh ? checked : null} failed={error !== null} found={running?.found.length ?? 0} />
        <IconButton icon={RefreshCw} label="Check again" onClick={() => void check()} />
        <CommandButton command="save-report" icon={FileText} disabled={!fresh} />
      </div>
      <JobProgressBar job="check" error={error} />
      <div className="scroller" aria-busy={!fresh && !error}>
        <Cards label="Errors and warnings" findings={listed} />
        {!checked && listed.length > 0 && <p className="hint">Rules are still running, so more may follow.</p>}
        <div className={fresh ? '' : 'stale'}>{checked && <OtherResults checked={checked} />}</div>
      </div>
      <SourceNote />
    </>
  );
}

function Verdict({
  checked,
  failed,
  found,
}: {
  checked: CheckResponse | null;
  failed: boolean;
  found: number;
}): ReactNode {
  const checking = found > 0 ? `Checking… ${found} found so far` : 'Checking…';
  if (!checked) return <output className="faint">{failed ? 'Not checked' : checking}</output>;
  const problems = problemsOf(checked.report.findings);
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  const incomplete = isIncomplete(checked.report);
  const severity = incomplete ? 'error' : problems.at(0)?.severity;
  const parts = [
    incomplete && 'Incomplete',
    errors > 0 && counted(errors, 'error'),
    problems.length > errors && counted(problems.length - errors, 'warning'),
  ];
  return (
    <output aria-label="Verdict">
      {severity ? <SeverityIcon severity={severity} /> : <CircleCheck aria-hidden className="severity-none" />}
      <span className="clipped">
        {parts.filter(Boolean).join(', ') ||
          `No ${checked.report.baseline?.known.length ? 'new ' : ''}errors or warnings`}
      </span>
    </output>
  );
}

const PAGE = 50;

function Cards({
  label,
  findings,
  waived,
}: {
  label: string;
  findings: readonly ReportedFinding[];
  waived?: boolean;
}): ReactNode {
  const [shown, setShown] = useState(PAGE);
  // The keyboard can step to a finding beyond those shown.
  const reached = useFindings((state) => findings.findIndex((finding) => keyOf(finding) === state.chosen) + 1);
  const count = Math.max(shown, reached);
  return (
    <ul aria-label={label}>
      {findings.slice(0, count).map((finding) => (
        <FindingCard key={keyOf(finding)} finding={finding} waived={waived} />
      ))}
      {findings.length > count && (
        <li className="hint">
          <Button className="link" onClick={() => setShown(count + PAGE)}>
            {findings.length - count} more…
          </Button>
        </li>
      )}
    </ul>
  );
}

function OtherResults({ checked }: { checked: CheckResponse }): ReactNode {
  const { findings, waived, skipped, off, target, config, baseline } = checked.report;
  const { known = [], mended = [] } = baseline ?? {};
  const infos = findings.filter(({ severity }) => severity === 'info');
  const chosenInfo = useFindings(({ chosen }) => (infos.some((info) => keyOf(info) === chosen) ? chosen : null));
  const unchecked = [
    ...skipped.map(({ rule, reason }) => [RULES[rule].title, reason]),
    ...off.map((rule) => [RULES[rule].title, `${config} turns it off.`]),
  ];
  const sentences = (entries: readonly string[][]): ReactNode =>
    entries.map(([title, text]) => (
      <p key={`${title} ${text}`} className="prose">
        {title && `${title}: `}
        <span className="faint">{text}</span>
      </p>
    ));
  return (
    <>
      <ListSection title="In the baseline" items={known} folded>
        <Cards label="Findings in the baseline" findings={known} />
      </ListSection>
      <ListSection title="Mended since the baseline" items={mended} folded>
        {sentences(mended.map(({ rule, subject }) => [RULES[rule].title, subject]))}
      </ListSection>
      <ListSection title="Harmless" items={infos} folded reveal={chosenInfo}>
        <Cards label="Info" findings={infos} />
      </ListSection>
      <ListSection title="Waived" items={waived} folded>
        <Cards label="Waived findings" findings={waived} waived />
      </ListSection>
      <ListSection title="Waivers no longer needed" items={checked.staleWaivers} folded>
        {sentences(checked.staleWaivers.map(({ rule, subject }) => [RULES[rule].title, subject]))}
      </ListSection>
      <ListSection title="Not checked" items={unchecked}>
        {sentences(unchecked)}
      </ListSection>
      {target && (
        <Section title={`Target: ${target.label}`}>
          {sentences([
            ['Skins with', `${target.description}.`],
            ...target.assumptions.map((assumption) => ['Assumed', assumption]),
          ])}
        </Section>
      )}
    </>
  );
}
