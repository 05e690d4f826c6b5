FROM node:26 AS build
WORKDIR /app
COPY . .
# Installing also generates the database client, and builds the server and the console.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:26-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/assets assets
COPY --from=build /app/prisma/migrations prisma/migrations
RUN chmod +x dist/cli/main.js && ln -s /app/dist/cli/main.js /usr/local/bin/tillgate && install -d -o node -g node /data

# The image's own `node`, by number so that an orchestrator can tell that it is not root.
USER 1000:1000
ENV NODE_ENV=production HOST=0.0.0.0 PORT=4242 TILLGATE_DATA_DIR=/data
EXPOSE 4242
HEALTHCHECK --interval=10s --start-period=60s \
  CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/readyz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["tillgate"]
CMD ["serve"]
