import type { ReactNode } from 'react';
import { listChannels } from '../../../shared/animation/channels.js';
import { useStore } from '../../state/store.js';
import type { Character } from '../../viewport/character.js';

export function CurveEditor({ character }: { character: Character | null }): ReactNode {
  const clip = useStore((state) => character?.clips[state.clip ?? -1]);
  const node = useStore((state) => state.node);
  const channels = character && clip ? listChannels(character.rig, clip) : [];
  return (
    <section aria-label="Curve editor">
      <ul aria-label="Channels">
        {channels
          .filter(({ target }) => (target?.node ?? null) === node)
          .map(({ id, property }) => (
            <li key={id}>{property}</li>
          ))}
      </ul>
    </section>
  );
}
