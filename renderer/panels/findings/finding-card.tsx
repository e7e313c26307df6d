import { CircleX, Info, Repeat, TriangleAlert, Wrench } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { RULES } from '../../../shared/checks/catalogue.js';
import type { Severity } from '../../../shared/checks/finding.js';
import { headlineOf } from '../../../shared/checks/headline.js';
import { offersFor, type RepairOffer } from '../../../shared/repairs/offers.js';
import { lapseOf, type ReportedFinding } from '../../../shared/report/report.js';
import { hasPicture } from '../../../shared/report/sections.js';
import { formatLength } from '../../../shared/text.js';
import { toggleSlowLoop } from '../../state/explanation.js';
import { keyOf } from '../../state/finding-order.js';
import { goToFinding, isCurrent, useFindings } from '../../state/findings.js';
import { attemptOf, groundsOf, repair, useRepair } from '../../state/repairs.js';
import { copyFindingScript } from '../../state/select-scripts.js';
import { getState, useStore } from '../../state/store.js';
import { Button, useShortcut } from '../../ui/button.js';
import { SelectIn } from '../select-in.js';
import { Accept, Withdraw } from './accept.js';

interface FindingCardProps {
  readonly finding: ReportedFinding;
  readonly waived?: boolean;
  onShow?(finding: ReportedFinding): void;
}

export function FindingCard({ finding, waived = false, onShow = goToFinding }: FindingCardProps): ReactNode {
  const open = useFindings((state) => state.chosen === keyOf(finding));
  const current = useFindings((state) => isCurrent(state, finding));
  const ref = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (open) ref.current?.scrollIntoView({ block: 'nearest' });
  }, [open]);
  const { rule, severity, message, fix, metres } = finding;
  // A finding's numbers are those of the revision that was checked, which may no longer be the one on show.
  const headline = useMemo(() => headlineOf(finding, getState().character?.rig), [finding]);
  const note = waived ? `Waived: ${finding.waiver?.reason}` : lapseOf(finding);
  return (
    <li className={`finding ${open ? 'open' : ''} ${current ? '' : 'stale'}`} ref={ref}>
      <Button className="finding-summary" aria-expanded={open} disabled={!current} onClick={() => onShow(finding)}>
        <SeverityIcon severity={severity} />
        <strong className="clipped">{RULES[rule].title}</strong>
        <span className="aside">{metres ? formatLength(metres) : ''}</span>
        <span className="message">{headline}</span>
        {note && <span className="message faint">{note}</span>}
      </Button>
      {open && (
        <div className="finding-detail">
          {message !== headline && <p className="lead">{message}</p>}
          <SlowLoopButton />
          {!waived && <Fixes finding={finding} />}
          <p>{fix}</p>
          {hasPicture(finding) && (
            <SelectIn disabled={!current} onChoose={(tool) => copyFindingScript(tool, finding)} />
          )}
          <p className="footnote">
            <span>{rule}</span>
            {waived ? <Withdraw finding={finding} /> : <Accept finding={finding} />}
          </p>
        </div>
      )}
    </li>
  );
}

/** A repair that was refused gives way to the reason. */
function Fixes({ finding }: { finding: ReportedFinding }): ReactNode {
  const current = useFindings((state) => isCurrent(state, finding));
  const { busy, refusals } = useRepair();
  const grounds = useStore(groundsOf);
  const refusalOf = (offer: RepairOffer): string | undefined => refusals.get(attemptOf(grounds, finding, offer));
  const all = offersFor(finding);
  const offers = all.filter((offer) => !refusalOf(offer));
  return (
    <>
      {offers.length > 0 && (
        <div className="actions">
          {offers.map((offer) => (
            <Button
              key={offer.label}
              className="button primary"
              title={offer.description}
              disabled={!current || busy}
              onClick={() => void repair(finding, offer)}
            >
              <Wrench aria-hidden /> Fix: {offer.label}
            </Button>
          ))}
        </div>
      )}
      {offers.some(({ guesses }) => guesses) && (
        <p className="faint">The fix guesses at what was meant, so look before you save.</p>
      )}
      {all.filter(refusalOf).map((offer) => (
        <p key={offer.label} role="alert" className="severity-warning">
          {offer.label}: {refusalOf(offer)}
        </p>
      ))}
    </>
  );
}

function SlowLoopButton(): ReactNode {
  const possible = useStore(({ explanation }) => Boolean(explanation?.slowLoop.length));
  const looping = useStore(({ explanation }) => Boolean(explanation?.looping));
  const key = useShortcut('slow-loop');
  return (
    possible && (
      <div className="actions">
        <Button className="button" aria-pressed={looping} onClick={toggleSlowLoop}>
          <Repeat aria-hidden /> Slow loop ({key})
        </Button>
      </div>
    )
  );
}

const SEVERITY_ICONS = { error: CircleX, warning: TriangleAlert, info: Info } as const;

/** The shape tells severities apart as well as the colour does. */
export function SeverityIcon({ severity }: { severity: Severity }): ReactNode {
  const Icon = SEVERITY_ICONS[severity];
  return <Icon role="img" aria-label={severity} className={`severity-${severity}`} />;
}
