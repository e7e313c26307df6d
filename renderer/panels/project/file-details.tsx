import type { ReactNode } from 'react';
import type { ProjectFile } from '../../../main/service/project-protocol.js';
import { RULES } from '../../../shared/checks/catalogue.js';
import { VERDICTS } from '../../../shared/report/overview.js';
import { counted } from '../../../shared/text.js';
import { keyOf } from '../../state/finding-order.js';
import { useProject } from '../../state/project.js';
import { standingOf } from '../../state/project-filter.js';
import { openProjectFile } from '../../state/project-opening.js';
import { Button } from '../../ui/button.js';
import { SeverityIcon } from '../findings/finding-card.js';
import { splitName, Thumbnail, VerdictIcon } from './file-parts.js';

/** The file itself lists the rest. */
const MOST_FAULTS = 50;

export function FileDetails({ file }: { file: ProjectFile | undefined }): ReactNode {
  const sought = useProject((state) => state.filter.rule);
  if (!file) {
    return (
      <div className="panel">
        <p className="hint">Select a file to see its findings, or double-click one to open it.</p>
      </div>
    );
  }
  const { summary } = file;
  const { folder, base } = splitName(file);
  const faults = summary?.faults.toSorted((a, b) => Number(b.rule === sought) - Number(a.rule === sought)) ?? [];
  return (
    <section className="panel file-details" aria-label="Selected file">
      <header>
        <Thumbnail file={file} />
        <div>
          <h2>{base}</h2>
          {folder && <p className="faint">{folder}</p>}
          <Button className="button primary" onClick={() => void openProjectFile(file)}>
            Open
          </Button>
        </div>
      </header>
      <div className="verdict">
        <output>
          <VerdictIcon verdict={standingOf(file)} />
          {summary ? VERDICTS[summary.verdict].label : 'Waiting to be checked'}
        </output>
      </div>
      <div className="scroller" key={file.id}>
        {summary?.reasons.map((reason) => (
          <p key={reason} className="reason">
            {reason}
          </p>
        ))}
        <ul aria-label="Faults">
          {faults.slice(0, MOST_FAULTS).map((fault) => (
            <li key={keyOf(fault)} className="finding">
              <Button
                className="finding-summary"
                title="Open the file at this finding"
                onClick={() => void openProjectFile(file, fault)}
              >
                <SeverityIcon severity={fault.severity} />
                <strong className="clipped">{RULES[fault.rule].title}</strong>
                <span />
                <span className="message">{fault.message}</span>
              </Button>
            </li>
          ))}
        </ul>
        {summary && summary.known > 0 && (
          <p className="hint">The baseline holds {counted(summary.known, 'finding')}. Open the file for details.</p>
        )}
        {faults.length > MOST_FAULTS && <p className="hint">Open the file for {faults.length - MOST_FAULTS} more.</p>}
      </div>
    </section>
  );
}
