import type { NextConfig } from 'next';

const config: NextConfig = {
  poweredByHeader: false,
  // Browsers ask for this in the moments between two pages, each of which names its own icon.
  rewrites: async () => [{ source: '/favicon.ico', destination: '/icons/unknown.svg' }],
  images: { unoptimized: true },
  // `npm run typecheck` does this, so that a first `npm start` need not wait for it.
  typescript: { ignoreBuildErrors: true },
  turbopack: { root: import.meta.dirname, rules: { '*.md': { type: 'text' } } },
};

export default config;
