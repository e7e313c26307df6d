import type { Settings } from '../../state/settings-schema.js';

export type Gesture = 'orbit' | 'pan' | 'zoom';

const [LEFT, MIDDLE] = [0, 1];

/** What a drag does to the camera. A plain one orbits in both presets, for trackpads. */
export function gestureOf(
  event: Pick<PointerEvent, 'button' | 'altKey' | 'shiftKey' | 'ctrlKey'>,
  navigation: Settings['navigation'],
): Gesture {
  const { button, altKey, shiftKey, ctrlKey } = event;
  if (button === LEFT || (button === MIDDLE && navigation === 'blender'))
    return shiftKey ? 'pan' : ctrlKey ? 'zoom' : 'orbit';
  return button !== MIDDLE && altKey && navigation === 'maya' ? 'zoom' : 'pan';
}

export const GESTURE_HELP: Readonly<Record<Settings['navigation'], readonly (readonly [string, readonly string[]])[]>> =
  {
    maya: [
      ['Orbit', ['Alt+Left', 'Left']],
      ['Pan', ['Alt+Middle', 'Shift+Left']],
      ['Zoom', ['Alt+Right', 'Wheel']],
      ['Select a bone or vertex', ['Click']],
    ],
    blender: [
      ['Orbit', ['Middle', 'Left']],
      ['Pan', ['Shift+Middle', 'Shift+Left']],
      ['Zoom', ['Ctrl+Middle', 'Wheel']],
      ['Select a bone or vertex', ['Click']],
    ],
  };
