# Build from the repository's root: docker build -f deploy/Dockerfile -t hookline .
# Both bases need Node 24 and the same C library. The first also needs a compiler where better-sqlite3 has no binary.
ARG BUILD_BASE=docker.io/library/node:24-bookworm
ARG BASE=docker.io/library/node:24-bookworm-slim

FROM ${BUILD_BASE} AS build
WORKDIR /source
COPY . .
# `npm pack` picks the files. The pruned packages only compile pages or resize images.
RUN npm ci \
 && npm run build \
 && npm pack --ignore-scripts --pack-destination /tmp \
 && mkdir /app \
 && tar -xzf /tmp/hookline-*.tgz -C /app --strip-components 1 \
 && npm prune --omit=dev --omit=optional --ignore-scripts \
 && rm -rf node_modules/better-sqlite3/deps node_modules/next/dist/docs node_modules/next/dist/esm \
 && find node_modules -type f \( -name '*.map' -o -name '*.d.ts' -o -name '*.o' -o -name '*.a' \) -exec rm {} + \
 && mv node_modules /app/

FROM ${BASE}
COPY --from=build /app /app
USER 65532:65532
ENV NODE_ENV=production HOOKLINE_DATA_DIR=/data
ENTRYPOINT ["node", "/app/dist/hookline.js"]
