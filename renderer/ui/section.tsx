import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { Button } from './button.js';

interface SectionProps {
  readonly title: string;
  /** Faint text at the right of the heading. */
  readonly aside?: string;
  readonly folded?: boolean;
  /** It unfolds whenever this changes to a value, such as the key of an item inside that was chosen. */
  readonly reveal?: string | null;
  readonly children: ReactNode;
}

/** A part of a panel that folds away. Folded, its content costs nothing. */
export function Section({ title, aside, folded = false, reveal, children }: SectionProps): ReactNode {
  const [open, setOpen] = useState(!folded);
  useEffect(() => {
    if (reveal) setOpen(true);
  }, [reveal]);
  return (
    <section className="section" aria-label={title}>
      <SectionHeading title={title} aside={aside} open={open} onToggle={() => setOpen(!open)} />
      {open && <div className="section-body">{children}</div>}
    </section>
  );
}

interface SectionHeadingProps extends Pick<SectionProps, 'title' | 'aside'> {
  readonly open: boolean;
  onToggle(): void;
}

export function SectionHeading({ title, aside, open, onToggle }: SectionHeadingProps): ReactNode {
  return (
    <Button className="section-heading" aria-expanded={open} onClick={onToggle}>
      <ChevronRight aria-hidden className="twisty" />
      <span className="clipped">{title}</span>
      <span className="aside">{aside}</span>
    </Button>
  );
}

/** Names and their values, in two columns. */
export function Facts({ facts }: { facts: readonly (readonly [name: string, value: ReactNode])[] }): ReactNode {
  return (
    <dl className="facts">
      {facts.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** A section that says how many items it has, and is left out when it has none. */
export const ListSection = ({ items, ...props }: SectionProps & { items: readonly unknown[] }): ReactNode =>
  items.length > 0 && <Section aside={`${items.length}`} {...props} />;
