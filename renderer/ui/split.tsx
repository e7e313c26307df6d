import type { ReactNode } from 'react';
import { Group, type Orientation, Separator } from 'react-resizable-panels';
import { changeSettings } from '../state/settings.js';
import { getState } from '../state/store.js';

/** Resizable panels whose sizes are remembered under `id`. */
export function Split({
  id,
  orientation,
  children,
}: {
  id: string;
  orientation: Orientation;
  children: ReactNode;
}): ReactNode {
  return (
    <Group
      id={id}
      orientation={orientation}
      defaultLayout={getState().settings.layouts[id]}
      onLayoutChanged={(layout, { isUserInteraction }) => {
        if (isUserInteraction) changeSettings({ layouts: { ...getState().settings.layouts, [id]: layout } });
      }}
    >
      {children}
    </Group>
  );
}

export const Divider = ({ label }: { label: string }): ReactNode => (
  <Separator className="divider" aria-label={label} onPointerUp={(event) => event.currentTarget.blur()} />
);
