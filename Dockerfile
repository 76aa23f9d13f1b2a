FROM rust:1.95-bookworm AS build
RUN apt-get update \
 && apt-get install --yes --no-install-recommends default-jdk-headless maven \
 && rm -rf /var/lib/apt/lists/*
WORKDIR /source
COPY . .
RUN make package \
 && mkdir /opt/logvane \
 && tar --directory /opt/logvane --strip-components 1 --extract --file dist/logvane-*.tar.gz

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates tzdata \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home logvane \
 && install --directory --owner logvane /data
COPY --from=build /opt/logvane /opt/logvane
ENV PATH=/opt/logvane:$PATH LOGVANE_DATA=/data LOGVANE_LISTEN=0.0.0.0:8090
USER 10001
VOLUME /data
EXPOSE 8090
ENTRYPOINT ["logvane"]
CMD ["serve"]
