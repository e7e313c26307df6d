/** sRGB. Golden-angle steps keep nodes with neighbouring numbers far apart in hue, and lightness varies too. */
export function jointColour(node: number): number[] {
  const hue = (node * 0.381966 + 0.08) % 1;
  const floor = [0.16, 0.42, 0.28][node % 3];
  return [5, 3, 1].map((phase) => {
    const k = (phase + hue * 6) % 6;
    return 0.98 - (0.98 - floor) * Math.max(0, Math.min(k, 4 - k, 1));
  });
}
