import { createRoot } from 'react-dom/client';
import { App } from './app.js';
import { keepSourceLoaded } from './state/clip-source.js';
import { listenForKeys } from './state/commands.js';
import { keepComparing } from './state/compare.js';
import { keepDifferenceInRange } from './state/difference-range.js';
import { followUndoLog } from './state/edits.js';
import { keepChecking } from './state/findings.js';
import { followHumanoid } from './state/humanoid.js';
import { listenForDrops } from './state/opening.js';
import { drivePlayback } from './state/playback.js';
import { keepFindingPokes } from './state/pokes.js';
import { keepProjectAttended } from './state/project.js';
import { keepThumbnailsDrawn } from './state/project-thumbnails.js';
import { startSession } from './state/session.js';
import { loadSettings } from './state/settings.js';
import { guardUnsaved } from './state/unsaved.js';
import '@fontsource-variable/inter/wght.css';
import './styles/base.css';
import './styles/controls.css';
import './styles/layout.css';
import './styles/lists.css';
import './styles/inspector.css';
import './styles/humanoid.css';
import './styles/timeline.css';
import './styles/findings.css';
import './styles/project.css';

listenForDrops();
drivePlayback();
followUndoLog();
followHumanoid();
keepChecking();
keepComparing();
keepSourceLoaded();
keepFindingPokes();
keepDifferenceInRange();
keepProjectAttended();
keepThumbnailsDrawn();
guardUnsaved();

// The window waits for the settings, since they choose the back end and the layout.
void loadSettings().then(() => {
  createRoot(document.getElementById('root') as HTMLElement).render(<App />);
  listenForKeys();
  return startSession();
});
