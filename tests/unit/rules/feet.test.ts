import { quat } from 'gl-matrix';
import { describe, expect, it } from 'vitest';
import { footingOf } from '../../../shared/analysis/gait/contacts.js';
import { legsOf } from '../../../shared/analysis/gait/feet.js';
import { summarise } from '../../../shared/inspect/summary.js';
import { Doll, FRAMES, onlyAlarm } from '../../fixtures/doll.js';
import { limp, SPEED, stander, step, walker, withLegs } from '../../fixtures/gaits.js';
import { apart, expectRepaired, findingsOf, pressFix } from '../../fixtures/repairs.js';

const footFindings = async (doll) => {
  const opened = await doll.open();
  return [...(await findingsOf(opened, 'foot-slide')), ...(await findingsOf(opened, 'ground-contact'))];
};
const footing = ({ rig }) => footingOf(rig, rig.clips[0]);
const worstSlide = (opened) => Math.max(...footing(opened).contacts.map(({ slide }) => slide));
const wave = (phase) => Math.sin(2 * Math.PI * phase);

/** In centimetres, facing askew, and stored in another order. */
const elsewhere = () => new Doll({ scale: 0.01, rotation: [...quat.fromEuler([], 0, 130, 0)], reversed: true });
const withoutMeshes = (doll) => Object.assign(doll, { vertices: [], triangles: [] });

describe('a gait', () => {
  it.each([1, 2, 3])('on %i pairs of legs has its feet and its speed found', async (pairs) => {
    const opened = await walker({ doll: withLegs(pairs) }).open();
    const names = legsOf(opened.rig).feet.map(({ node }) => opened.rig.nodes.names[node]);
    expect(names.map((name) => name.slice(0, 4))).toEqual(Array(2 * pairs).fill('Foot'));
    expect(summarise(opened.rig).clips[0].gait).toEqual({ speed: expect.closeTo(SPEED, 2), inPlace: true });
    expect(footing(opened).groundVelocity).toEqual([expect.closeTo(0, 2), expect.closeTo(-SPEED, 2)]);
    expect(worstSlide(opened)).toBeLessThan(0.02);
  });

  it.each([
    ['in place', {}],
    ['with root motion', { travel: SPEED }],
    ['backwards', { travel: -SPEED, foot: (phase) => step(phase, -SPEED) }],
  ])('is sound %s', async (_, options) => {
    const doll = walker(options);
    expect(footing(await doll.open()).speed).toBeCloseTo(SPEED, 2);
    expect(await footFindings(doll)).toEqual([]);
  });

  it('does not skate where a foot pivots', async () => {
    const doll = stander({ name: 'Idle' });
    const { frames, values } = doll.track('Foot.L');
    const twisted = values.map((value, frame) => quat.rotateY([], value, 1.5 * wave(frame / FRAMES)));
    doll.key('Foot.L', 'rotation', frames, twisted);
    expect(worstSlide(await doll.open())).toBeLessThan(0.02);
  });
});

describe('foot-slide', () => {
  it.each([
    [0.6, () => new Doll()],
    [1.5, elsewhere],
    [1.5, () => withLegs(2)],
  ])('finds a travel of %f times the stride, and fits it', async (factor, make) => {
    const opened = await walker({ doll: make(), travel: factor * SPEED }).open();
    const [finding, ...others] = await findingsOf(opened, 'foot-slide');
    expect([finding.kind, others]).toEqual(['travel', []]);
    const { saved } = await expectRepaired(opened, 'foot-slide');
    const sound = await walker({ doll: make(), travel: SPEED }).open();
    expect(apart(saved.rig, sound.rig)).toBeLessThan(0.02 * legsOf(sound.rig).length);
  });

  it('is the one alarm, and gives the slide and both speeds', async () => {
    const finding = await onlyAlarm(walker({ travel: 1.5 * SPEED }), 'foot-slide');
    expect(finding.metres).toBeCloseTo(0.5 * SPEED * 0.6, 1);
    expect(finding.message).toMatch(/root motion is 1.05 m\/s, but the feet step at 0.(7|69|70)\d* m\/s/);
  });

  it('needs no mesh', async () => {
    const [finding] = await footFindings(withoutMeshes(walker({ travel: 0.6 * SPEED })));
    expect(finding.kind).toBe('travel');
    expect(await footFindings(withoutMeshes(walker({ travel: SPEED })))).toEqual([]);
  });

  it.each([
    ['in place', 0, () => new Doll()],
    ['with root motion', SPEED, elsewhere],
    ['among six', 0, () => withLegs(3)],
  ])('finds and pins one foot with a speed of its own %s, and keeps the loop closed', async (_, travel, make) => {
    const opened = await walker({ doll: make(), travel, foot: limp }).open();
    const [finding] = await findingsOf(opened, 'foot-slide');
    expect(finding.kind).toBe('foot');
    if (travel > 0 || legsOf(opened.rig).feet.length > 2)
      expect(opened.rig.nodes.names[finding.nodes[0]]).toBe('Foot.L');
    const { saved } = await expectRepaired(opened, 'foot-slide');
    expect(worstSlide(saved)).toBeLessThan(0.2 * finding.metres);
    for (const { curves } of saved.rig.clips[0].tracks.filter(({ property }) => property === 'rotation'))
      expect(Math.abs(quat.dot(curves[0].values, curves[0].values.slice(-4)))).toBeCloseTo(1, 6);
  });

  it('finds and pins the feet of an idle that drift with its hips', async () => {
    const opened = await stander({ name: 'Idle', crouch: 0.04, hips: (phase) => [0.08 * wave(phase), 0] }).open();
    expect(worstSlide((await expectRepaired(opened, 'foot-slide')).saved)).toBeLessThan(0.01);
  });

  it('says why a leg without keys cannot be pinned', async () => {
    const doll = stander({ name: 'Idle', hips: (phase) => [0.08 * wave(phase), 0] });
    doll.tracks = doll.tracks.filter(({ name }) => !/Thigh|Knee|Foot/.test(name));
    await expect(pressFix(await doll.open(), 'foot-slide')).rejects.toThrow('keys no hip and knee');
  });
});

describe('ground-contact', () => {
  it.each([
    ['floats', 0.04, walker],
    ['sinks', -0.07, walker],
    ['floats', 0.04, stander],
    ['floats', 0.04, (options) => walker({ ...options, doll: elsewhere(), travel: SPEED })],
  ])('finds a clip that %s by %f, and stands it on the floor', async (kind, raise, make) => {
    const doll = make({ raise });
    expect((await footFindings(doll)).map((finding) => finding.kind)).toEqual([kind]);
    const { saved } = await expectRepaired(await doll.open(), 'ground-contact');
    // Its soles rest 3 cm above height 0, and either is a floor.
    const sound = await make({ raise: raise > 0 ? 0 : -0.03 }).open();
    expect(apart(saved.rig, sound.rig)).toBeLessThan(0.005 * legsOf(sound.rig).length);
  });

  it('leaves a walk that is far off the floor to the rule that names the cause', async () => {
    const { length } = await findingsOf(await walker({ name: 'Walk', raise: 0.5 }).open(), 'ground-contact');
    expect(length).toBe(0);
  });
});

describe('neither rule minds', () => {
  const circle = (phase) => [0.12 * Math.cos(2 * Math.PI * phase), 0.12 * (1 - wave(phase))];
  function leaning(doll) {
    doll.turn('Hips', [1, 0, 0], () => 80);
    return doll;
  }
  it.each([
    ['a jump', () => stander({ travel: 1, hips: (phase) => [0, 2 * phase * (1 - phase)] })],
    ['a hover', () => stander({ name: 'Idle', raise: 0.08, hips: (phase) => [0, 0.02 * wave(phase)] })],
    ['a swim', () => leaning(walker({ travel: 2 * SPEED }))],
    ['pedalling', () => walker({ foot: circle, raise: 0.1, travel: 3 })],
    ['a climb', () => walker({ travel: 0.4 * SPEED, hips: (phase) => [0, 0.3 * phase] })],
    ['a seat', () => stander({ foot: () => [0.25, 0], crouch: 0.25, raise: 0.08 })],
    ['a fall', () => walker({ hips: (phase) => [0, -3 * phase ** 2] })],
    ['a glide', () => stander({ travel: 2 })],
    ['a moonwalk', () => walker({ travel: -SPEED })],
    ['a twist', () => stander({ foot: (phase) => [0.12 * wave(phase), 0], crouch: 0.05 })],
    ['skating, by its name', () => walker({ name: 'Ice skating', travel: 3 * SPEED })],
  ])('%s', async (_, make) => {
    expect(await footFindings(make())).toEqual([]);
  });
});
