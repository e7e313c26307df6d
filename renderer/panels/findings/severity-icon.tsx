import { CircleX, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Severity } from '../../../shared/checks/finding.js';

const ICONS = { error: CircleX, warning: TriangleAlert, info: Info } as const;

/** The shape tells severities apart as well as the colour does. */
export function SeverityIcon({ severity }: { severity: Severity }): ReactNode {
  const Icon = ICONS[severity];
  return <Icon role="img" aria-label={severity} className={`severity-${severity}`} />;
}
