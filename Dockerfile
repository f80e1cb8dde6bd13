# Alpine's target is musl, which Rust links statically.
FROM docker.io/library/rust:1.95-alpine AS build
RUN apk add --no-cache musl-dev
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --locked --release --package memwarden-operator \
    && cp target/release/memwarden-operator /memwarden-operator

# The operator trusts the cluster's own authority and writes no file, so it needs nothing else.
FROM scratch
LABEL org.opencontainers.image.title="memwarden-operator" \
      org.opencontainers.image.licenses="Apache-2.0"
COPY --from=build /memwarden-operator /source/LICENSE /
# A number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 8081 8443 9443
ENTRYPOINT ["/memwarden-operator"]
