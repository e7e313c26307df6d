import type { ReactNode } from 'react';
import { BUDGETS, type BudgetUse, formatCost } from '../../../shared/rig/requirements.js';
import { useFindings } from '../../state/findings.js';
import { Section } from '../../ui/section.js';

/** What the last check counted, against the config's limits. */
export function Budgets(): ReactNode {
  const budgets = useFindings((state) => state.checked?.budgets);
  if (!budgets?.length) return null;
  const over = budgets.filter(({ used, limit }) => used > limit).length;
  return (
    <Section title="Budgets" aside={over > 0 ? `${over} over` : undefined}>
      <dl className="facts budgets">
        {budgets.map((budget) => (
          <Budget key={budget.name} {...budget} />
        ))}
      </dl>
    </Section>
  );
}

function Budget({ name, used, limit, partial }: BudgetUse): ReactNode {
  return (
    <div className={used > limit ? 'over' : undefined}>
      <dt>{BUDGETS[name]}</dt>
      <dd>
        {partial && 'At least '}
        {formatCost(name, used)} <span className="aside">of {formatCost(name, limit)}</span>
      </dd>
      <dd aria-hidden className="bar">
        <span style={{ width: `${Math.min(100, (100 * used) / limit || 0)}%` }} />
      </dd>
    </div>
  );
}
