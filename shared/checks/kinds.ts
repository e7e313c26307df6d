// The words by which a rule tells its kinds of finding apart, and by which a repair is offered for one.
// Waivers store subjects, so those never change.

/** Each ends a subject. */
export const RIGID_PIECES = 'Rigid pieces';
export const JUMP = 'Jump';
export const HARMLESS_SIGNS = 'Harmless sign changes';

/** Ends the message of a `joint-limit` finding. */
export const SHORTENING_IS_ENOUGH = 'removing the rest is enough.';

export const SUBJECT_SEPARATOR = ' / ';

/** The names that a subject was made of, without the number that tells namesakes apart. */
export const namesIn = (subject: string): string[] => subject.replace(/ #\d+$/, '').split(SUBJECT_SEPARATOR);
