import type { MouseEvent, ReactNode } from 'react';
import { IconButton, type IconButtonProps } from '../../ui/button.js';

/** A button inside a row, which must not also select or frame that row. */
export function RowButton({ action, ...props }: IconButtonProps & { action(): void }): ReactNode {
  const onClick = (event: MouseEvent): void => {
    event.stopPropagation();
    action();
  };
  return <IconButton tabIndex={-1} onClick={onClick} onDoubleClick={(event) => event.stopPropagation()} {...props} />;
}
