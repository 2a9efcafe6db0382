ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY itlviz itlviz
COPY assets assets
RUN python3 -m venv /opt/itlviz \
 && /opt/itlviz/bin/pip install --no-cache-dir --constraint constraints.txt ".[cluster]"

FROM ${BASE}
COPY --from=build /opt/itlviz /opt/itlviz
COPY deploy/kernels.sh deploy/warm.py /opt/start/
ENV PATH=/opt/itlviz/bin:$PATH
RUN useradd --uid 10001 --home-dir /data itlviz \
 && install -d -o itlviz -m 700 /data \
 && sh /opt/start/kernels.sh --compile
# Large uploads are spooled to the volume, the only disk that a read-only root leaves.
ENV ITLVIZ_HOST=0.0.0.0 ITLVIZ_PORT=8050 ITLVIZ_DATA_FOLDER=/data TMPDIR=/data
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8050
HEALTHCHECK --interval=10s --start-period=30s CMD ["python", "-c", \
  "import http.client, os; server = http.client.HTTPConnection('127.0.0.1', int(os.environ['ITLVIZ_PORT']), 5); server.request('GET', '/healthz'); assert server.getresponse().status == 200"]
ENTRYPOINT ["sh", "/opt/start/kernels.sh"]
CMD ["itlviz", "serve", "--no-browser"]
