# The same contents as `tickyard image` gives, for those who would rather build with Docker:
#   docker buildx build --platform linux/amd64,linux/arm64 --push -t REGISTRY/REPOSITORY:TAG .
# It builds this repository. A game's own module uses `go run . image`, because its go.mod
# names a checkout of Tickyard that is outside Docker's build context.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG PROGRAM=./cmd/tickyard
ARG TARGETARCH
ENV CGO_ENABLED=0 GOFLAGS="-trimpath -mod=mod"
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    go run "$PROGRAM" bundle /out/share/tickyard/bundles && \
    GOARCH=$TARGETARCH go build -ldflags="-s -w" -o /out/local/bin/tickyard "$PROGRAM" && \
    GOARCH=$TARGETARCH go build -ldflags="-s -w" -o /out/local/bin/ github.com/tickyard/tickyard/cmd/tickyard-scaler

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out /usr
ENV PATH=/usr/local/bin TICKYARD_BUNDLE=/usr/share/tickyard/bundles
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/tickyard"]
