# Yours to change: `dunemux worker init` never overwrites it.

# The agent is one static file, so the image can be any Linux for x86-64.
FROM debian:12-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates curl git less procps python3 s3fs vim-tiny \
 && rm -rf /var/lib/apt/lists/*
ENV LANG=C.UTF-8 SHELL=/bin/bash

# Every image needs these two.
COPY dunemux/agent/dunemux-agent /usr/local/bin/dunemux-agent
WORKDIR /workspace
