import { defineConfig } from 'vite';
import { nodeEnvironments } from './scripts/build-node.js';

export default defineConfig({
  environments: nodeEnvironments,
  builder: {
    async buildApp(builder) {
      for (const name of Object.keys(nodeEnvironments)) await builder.build(builder.environments[name]);
    },
  },
});
