import { defineConfig } from 'vite';

export default defineConfig({
  // Relative URLs let a proxy serve the console under any path.
  base: './',
  build: {
    outDir: '../dist/console',
    emptyOutDir: true,
    // The content security policy allows no inline script and no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    // model/ keeps schemas beside the helpers that the pages use. Marked as pure, they do not bring all of zod along.
    // Never list `z` in manualPureFunctions: that goes by name, and drops Preact's minified clean-up of effects too.
    rolldownOptions: { treeshake: { moduleSideEffects: (id) => !id.includes('/zod/') } },
  },
});
