# Yours to change: `dunemux worker init` never overwrites it.

# The agent is one static file, so the image below can be any Linux.
FROM debian:12 AS agent
COPY dunemux/agent /agent
RUN sh /agent/build.sh --install-packages /dunemux-agent

FROM debian:12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl git less procps python3 vim-tiny \
 && rm -rf /var/lib/apt/lists/*
ENV LANG=C.UTF-8 SHELL=/bin/bash

# Every image needs these two.
COPY --from=agent /dunemux-agent /usr/local/bin/dunemux-agent
WORKDIR /workspace
