# Untested: this image has been neither built nor run on a cluster.
# From the repository's root: docker build -f deploy/Dockerfile -t retcon-rooms .
FROM debian:12-slim AS build
COPY scripts/packages.txt /packages.txt
RUN apt-get update \
 && grep -v '^#' /packages.txt | xargs apt-get install -y --no-install-recommends
COPY . /retcon
RUN cmake -S /retcon -B /build -G Ninja -DCMAKE_BUILD_TYPE=Release -DRETCON_TESTS=OFF \
 && cmake --build /build --target retcon_tool
# The tool, and the shared libraries that it loads.
RUN mkdir /libraries \
 && ldd /build/bin/retcon | awk '$3 ~ /^\// {print $3}' | xargs cp -L -t /libraries

FROM debian:12-slim
COPY --from=build /libraries /opt/retcon/lib
COPY --from=build /build/bin/retcon /usr/local/bin/
COPY deploy/serve.toml deploy/arena.toml /etc/retcon/
ENV LD_LIBRARY_PATH=/opt/retcon/lib
USER 65534:65534
EXPOSE 7000/udp 7001/tcp
ENTRYPOINT ["retcon", "serve", "/etc/retcon/serve.toml"]
