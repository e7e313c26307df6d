import type { ReactNode } from 'react';
import type { StudyName } from '../../../main/service/study-protocol.js';
import { useStudies } from '../../state/studies.js';

/** A hairline of progress. It keeps its room when idle, so that nothing jumps. */
export function StudyBar({ study }: { study: StudyName }): ReactNode {
  const progress = useStudies((state) => state[study]);
  return (
    <div className="study-bar">
      {progress && <progress aria-label={progress.stage} title={progress.stage} value={progress.share} />}
    </div>
  );
}
