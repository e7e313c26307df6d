import { Dialog } from 'radix-ui';
import { type FormEvent, type ReactNode, useState } from 'react';
import { RULES } from '../../../shared/checks/catalogue.js';
import { messageOf } from '../../../shared/errors.js';
import type { ReportedFinding } from '../../../shared/report/report.js';
import { acceptFinding, withdrawWaiver } from '../../state/accepting.js';
import { useFindings } from '../../state/findings.js';
import { useStore } from '../../state/store.js';
import { Button } from '../../ui/button.js';

/** A waiver that names no file serves other models too, and is left for the user to edit. */
export function Withdraw({ finding: { waiver } }: { finding: ReportedFinding }): ReactNode {
  const fresh = useFindings((state) => state.fresh);
  if (waiver?.file === undefined) return <span>Waived for every model, in the config</span>;
  return (
    <Button className="link" disabled={!fresh} onClick={() => withdrawWaiver(waiver)}>
      Withdraw waiver
    </Button>
  );
}

export function Accept({ finding }: { finding: ReportedFinding }): ReactNode {
  const [open, setOpen] = useState(false);
  const fresh = useFindings((state) => state.fresh);
  if (finding.severity === 'info') return null;
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger asChild>
        <Button className="link" disabled={!fresh}>
          Accept…
        </Button>
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Overlay className="scrim" />
        <Dialog.Content className="dialog question" onKeyDown={(event) => event.stopPropagation()}>
          <Dialog.Title>Accept “{RULES[finding.rule].title}”</Dialog.Title>
          <Dialog.Description>{finding.message} It is reported again if it gets worse.</Dialog.Description>
          <ReasonForm finding={finding} onDone={() => setOpen(false)} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

function ReasonForm({ finding, onDone }: { finding: ReportedFinding; onDone(): void }): ReactNode {
  const [reason, setReason] = useState(finding.waiver?.reason ?? '');
  const [error, setError] = useState<string | null>(null);
  const [busy, setBusy] = useState(false);
  const onDisk = useStore((state) => state.character?.document.watched ?? false);
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    setBusy(true);
    acceptFinding(finding, reason).then(onDone, (failure) => {
      setError(messageOf(failure));
      setBusy(false);
    });
  };
  return (
    <form onSubmit={submit}>
      <label>
        Why is this acceptable?
        <input className="text-field" value={reason} onChange={(event) => setReason(event.currentTarget.value)} />
      </label>
      <Destination onDisk={onDisk} />
      {error && (
        <p role="alert" className="severity-error">
          {error}
        </p>
      )}
      <footer>
        <Dialog.Close className="button">Cancel</Dialog.Close>
        <button type="submit" className="button primary" disabled={busy || reason.trim() === ''}>
          {onDisk ? 'Accept' : 'Accept and download config'}
        </button>
      </footer>
    </form>
  );
}

function Destination({ onDisk }: { onDisk: boolean }): ReactNode {
  const path = useFindings((state) => state.checked?.configPath);
  const exists = useFindings((state) => state.checked?.report.config !== undefined);
  if (onDisk) return <p className="faint">{exists ? `The waiver goes into ${path}` : `This makes ${path}`}</p>;
  return (
    <p className="faint">
      Rigscope has only a copy of this file, so it cannot write to its folder.{' '}
      {exists
        ? `Put the download in place of ${path}.`
        : 'Put the download beside the model. If its project already has a config, open the model with “rigscope view FILE” and accept it there instead.'}
    </p>
  );
}
