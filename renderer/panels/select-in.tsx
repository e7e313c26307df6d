import type { ReactNode } from 'react';
import { TOOLS, type Tool } from '../../shared/inspect/select/scripts.js';
import { Button } from '../ui/button.js';

export function SelectIn({ disabled, onChoose }: { disabled?: boolean; onChoose(tool: Tool): void }): ReactNode {
  return (
    <p className="select-in">
      {TOOLS.map((tool) => (
        <Button
          key={tool}
          className="link"
          title={`Copy a Python script that selects this in ${tool}`}
          disabled={disabled}
          onClick={() => onChoose(tool)}
        >
          Select in {tool}
        </Button>
      ))}
    </p>
  );
}
