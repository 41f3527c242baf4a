FROM node:24-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --ignore-scripts && npm pack --pack-destination /tmp

# What runs is the package that users install, at the versions of the lockfile.
WORKDIR /opt/onedoor
RUN tar -xzf /tmp/onedoor-*.tgz --strip-components=1 \
  && cd /source && npm prune --omit=dev --ignore-scripts \
  && rm -rf node_modules/@onedoor && mv node_modules /opt/onedoor/

FROM node:24-slim
ENV NODE_ENV=production
COPY --from=build /opt/onedoor /opt/onedoor
RUN chmod +x /opt/onedoor/dist/onedoor.js && ln -s /opt/onedoor/dist/onedoor.js /usr/local/bin/onedoor
# The image's "node" user. Kubernetes can only tell from a number that it is not root.
USER 1000:1000
WORKDIR /config
EXPOSE 4400 9464
ENTRYPOINT ["onedoor"]
CMD ["--help"]
