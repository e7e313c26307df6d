import { channelValue } from '../../../shared/animation/channels.js';
import { type ChannelOptions, loadChannel } from './find-channel.js';

export async function printValues(
  file: string,
  options: ChannelOptions & { at: number[]; format: string },
): Promise<void> {
  const { rig, clip, channel } = await loadChannel(file, options);
  const times = options.at;
  // Key times are float32, so a typed time is rounded likewise to land on its key.
  const exact = times.map((time) => channelValue(rig, clip, channel.id, Math.fround(time)));
  const values = exact.map((value) => Number(value.toPrecision(7)));
  if (options.format === 'json') console.log(JSON.stringify({ times, values }));
  else console.log(times.map((time, at) => `${time}\t${values[at]}`).join('\n'));
}
