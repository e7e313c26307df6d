// One finding that cannot be repaired must not hold up the others. Each attempt checks the whole file, so trying every
// finding alone would take time quadratic in a file's meshes or clips.
import type { InputError } from '../errors.js';
import { groupBy, maxOf } from '../groups.js';
import { type Place, placeKindOf, Refusal } from './guard.js';

type Request = Place & { readonly members?: readonly Place[] };

/** Up to this many, trying each alone takes no more attempts than dividing them would. */
const FEW = 8;

/** Makes as many of one rule's repairs as it can. `attempt` makes all that it is given, or says why it made none. */
export async function attemptInBatches<T extends Request>(
  requests: readonly T[],
  attempt: (batch: readonly T[]) => Promise<InputError | null>,
): Promise<void> {
  const refusal = await attempt(requests);
  if (!refusal || requests.length === 1) return;
  const batches = requests.length <= FEW ? requests.map((request) => [request]) : divide(requests, refusal);
  for (const batch of batches) await attemptInBatches(batch, attempt);
}

/** Smaller batches, or none where each request has been refused for what it does to a place of its own. */
function divide<T extends Request>(requests: readonly T[], refusal: InputError): T[][] {
  const kind = placeKindOf(requests[0]);
  if (!kind || !(refusal instanceof Refusal)) return halves(requests);
  const placesOf = (request: T): (number | undefined)[] => (request.members ?? [request]).map((place) => place[kind]);
  const faulted = new Set(refusal.findings.map((finding) => finding[kind]));
  const byBlame = groupBy(requests, (request) => placesOf(request).some((place) => faulted.has(place)));
  const [blamed, others] = [byBlame.get(true), byBlame.get(false)];
  if (!blamed) return halves(requests);
  // The blamed get another attempt, since the harm may have come from a mesh beside theirs.
  if (others) return [others, blamed];
  // Requests that share a place take turns, so that each is judged by what it alone does there.
  const taken = new Map<number | undefined, number>();
  const turns = groupBy(requests, (request) => {
    const places = placesOf(request);
    const turn = maxOf(places, (place) => taken.get(place) ?? 0);
    for (const place of places) taken.set(place, turn + 1);
    return turn;
  });
  if (turns.size === 1) return [];
  return turns.size > FEW ? halves(requests) : [...turns.values()];
}

const halves = <T>(items: readonly T[]): T[][] => [items.slice(0, items.length >> 1), items.slice(items.length >> 1)];
