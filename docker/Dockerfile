# From the repository's root: docker build -f docker/Dockerfile -t symphony .
ARG BASE=node:24-slim

FROM ${BASE} AS build
WORKDIR /src
COPY . .
# The context inside @symphony/cdk comes with out/app built.
RUN test -d out/app || (node scripts/build.js && node scripts/release/app.js)
RUN node scripts/release/install-app.js \
 && ln -s symphony.js out/app/bin/symphony \
 && chmod -R a+rX out/app \
 && chmod a+x out/app/bin/symphony.js \
 && mkdir out/data

FROM ${BASE}
COPY --from=build /src/out/app /app
# A new volume takes this folder's owner. There is no VOLUME, since a cluster's servers write no file.
COPY --from=build --chown=1000:1000 /src/out/data /data
WORKDIR /app
# glibc then gives freed buffers back to the system, and does not keep them for each thread.
ENV MALLOC_MMAP_THRESHOLD_=1048576
ENV NODE_ENV=production PATH=/app/bin:${PATH} SYMPHONY_HOST=0.0.0.0 SYMPHONY_DATA_DIR=/data
# By number, so that an orchestrator can tell that it is not root.
USER 1000:1000
EXPOSE 4400
# No shell in between: the server is process 1, and SIGTERM starts its drain.
ENTRYPOINT ["symphony"]
CMD ["serve"]
