# The image for "forge evaluate --container-image": see docs/reference/sandbox.md.
#
#   podman build -t forge -f Containerfile .
#
# For an agent of your own, start a second file with "FROM forge" and install what
# its command needs. forge chooses the user, the working folder and the command.

FROM docker.io/library/golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /forge ./cmd/forge

FROM docker.io/library/debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-dejavu-core python3 \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /forge /usr/local/bin/forge
CMD ["forge", "--help"]
