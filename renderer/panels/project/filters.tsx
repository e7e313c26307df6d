import { LayoutGrid } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import type { ProjectFile } from '../../../main/service/project-protocol.js';
import { RULES } from '../../../shared/checks/catalogue.js';
import { groupBy } from '../../../shared/groups.js';
import { type RuleTally, tallyRules, VERDICT_IDS, VERDICTS } from '../../../shared/report/overview.js';
import { filterFiles, useProject } from '../../state/project.js';
import { EVERY_FILE, standingOf } from '../../state/project-filter.js';
import { Button } from '../../ui/button.js';
import { SeverityIcon } from '../findings/finding-card.js';
import { VerdictIcon, WAITING } from './file-parts.js';

/** Of one rule. The rest are in fewer files. */
const SHARED_SUBJECTS = 12;

/** How many files have each verdict and each fault. A press shows those files alone. */
export function Filters({ files }: { files: readonly ProjectFile[] }): ReactNode {
  const { verdict, rule } = useProject((state) => state.filter);
  const byVerdict = useMemo(() => groupBy(files, standingOf), [files]);
  const tallies = useMemo(() => tallyRules(files.flatMap(({ summary }) => summary ?? [])), [files]);
  return (
    <div className="panel">
      <div className="panel-bar">
        <h2>Verdicts</h2>
      </div>
      <div className="filters" role="toolbar" aria-label="Verdicts" aria-orientation="vertical">
        <Filter label="All files" count={files.length} on={!verdict && !rule} onPress={() => filterFiles(EVERY_FILE)}>
          <LayoutGrid aria-hidden className="faint" />
        </Filter>
        {[...VERDICT_IDS, 'waiting' as const].map(
          (id) =>
            (byVerdict.has(id) || id === verdict) && (
              <Filter
                key={id}
                label={id === 'waiting' ? WAITING : VERDICTS[id].label}
                count={byVerdict.get(id)?.length ?? 0}
                on={id === verdict}
                onPress={() => filterFiles({ verdict: id === verdict ? null : id })}
              >
                <VerdictIcon verdict={id} />
              </Filter>
            ),
        )}
      </div>
      <div className="panel-bar">
        <h2>Faults</h2>
        <span className="aside">files</span>
      </div>
      <div className="filters scroller" role="toolbar" aria-label="Faults" aria-orientation="vertical">
        {tallies.map((tally) => (
          <RuleFilter key={tally.rule} {...tally} />
        ))}
        {rule && !tallies.some((tally) => tally.rule === rule) && (
          <RuleFilter rule={rule} severity="info" files={0} shared={[]} />
        )}
        {tallies.length === 0 && !rule && (
          <p className="hint">{byVerdict.has('waiting') ? 'None so far.' : 'None found.'}</p>
        )}
      </div>
    </div>
  );
}

function RuleFilter({ rule, severity, files, shared }: RuleTally): ReactNode {
  const filter = useProject((state) => state.filter);
  const open = filter.rule === rule;
  const on = open && filter.subject === null;
  return (
    <>
      <Filter
        label={RULES[rule].title}
        count={files}
        on={on}
        onPress={() => filterFiles({ rule: on ? null : rule, subject: null })}
      >
        <SeverityIcon severity={severity} />
      </Filter>
      {open &&
        shared
          .slice(0, SHARED_SUBJECTS)
          .map(({ subject, files }) => (
            <Filter
              key={subject}
              label={subject}
              count={files}
              on={subject === filter.subject}
              onPress={() => filterFiles({ subject: subject === filter.subject ? null : subject })}
            />
          ))}
    </>
  );
}

interface FilterProps {
  readonly label: string;
  readonly count: number;
  readonly on: boolean;
  /** Its icon. Without one it is set in, below its rule. */
  readonly children?: ReactNode;
  onPress(): void;
}

function Filter({ label, count, on, children, onPress }: FilterProps): ReactNode {
  return (
    <Button className={children ? '' : 'shared'} title={label} aria-pressed={on} onClick={onPress}>
      {children}
      <span className="clipped">{label}</span> <span className="aside">{count}</span>
    </Button>
  );
}
