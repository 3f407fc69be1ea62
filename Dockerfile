# The API alone, with no Java: PROVSTORE_NEO4J_URI names its database.
FROM python:3.11-slim AS build
# Extras for the connectors that your policy uses.
ARG EXTRAS=postgres,redis,qdrant,webhook
COPY . /source
RUN python -m venv /opt/provstore \
    && /opt/provstore/bin/pip install --no-cache-dir "/source[${EXTRAS}]"

FROM python:3.11-slim
RUN useradd --uid 10001 --create-home provstore && install -d -o provstore -m 0700 /data
COPY --from=build /opt/provstore /opt/provstore
ENV PATH=/opt/provstore/bin:$PATH \
    PROVSTORE_HOST=0.0.0.0 \
    PROVSTORE_DATA_DIR=/data
USER provstore
VOLUME /data
EXPOSE 8700
HEALTHCHECK --start-period=1m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8700/healthz')"]
ENTRYPOINT ["provstore"]
CMD ["serve"]
