// How a file's picture and verdict look, wherever they stand.
import { CircleCheck, CircleDashed, CircleSlash, CircleX, FileQuestionMark, FileX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ProjectFile } from '../../../main/service/project-protocol.js';
import type { VerdictId } from '../../../shared/report/overview.js';
import { useThumbnails } from '../../state/project-thumbnails.js';

export const WAITING = 'Waiting';

const LOOKS = {
  unreadable: [FileX, 'severity-error'],
  incomplete: [CircleSlash, 'severity-error'],
  failed: [CircleX, 'severity-error'],
  warned: [TriangleAlert, 'severity-warning'],
  passed: [CircleCheck, 'severity-none'],
  waiting: [CircleDashed, 'faint'],
} as const;

export function VerdictIcon({ verdict }: { verdict: VerdictId | 'waiting' }): ReactNode {
  const [Icon, className] = LOOKS[verdict];
  return <Icon aria-hidden className={className} />;
}

export function Thumbnail({ file }: { file: ProjectFile }): ReactNode {
  const url = useThumbnails((state) => state[file.id]?.url);
  return (
    <div className="thumbnail">
      {url && <img src={url} alt="" draggable={false} />}
      {url === null && <FileQuestionMark aria-hidden />}
    </div>
  );
}

export function splitName({ name }: ProjectFile): { folder: string; base: string } {
  const at = name.lastIndexOf('/');
  return { folder: name.slice(0, Math.max(0, at)), base: name.slice(at + 1) };
}
