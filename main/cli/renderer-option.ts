import { Option } from 'commander';

export function rendererOption(): Option {
  return new Option('--renderer <renderer>', 'the back end').choices(['webgl2', 'webgpu']).default('webgl2');
}
