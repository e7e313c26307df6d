import type { ReactNode } from 'react';
import type { StudyName } from '../../../main/service/study-protocol.js';
import { useStudies } from '../../state/studies.js';

/** A hairline of progress, and why the study failed if it did. The line keeps its room when idle, so nothing jumps. */
export function StudyBar({ study, error }: { study: StudyName; error: string | null }): ReactNode {
  const progress = useStudies((state) => state[study]);
  return (
    <>
      <div className="study-bar">
        {progress && <progress aria-label={progress.stage} title={progress.stage} value={progress.share} />}
      </div>
      {error && (
        <p className="prose wrong" role="alert">
          {error}
        </p>
      )}
    </>
  );
}
