ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY itlviz itlviz
COPY assets assets
RUN python3 -m venv /opt/itlviz \
 && /opt/itlviz/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM ${BASE}
RUN useradd --create-home --uid 10001 itlviz
COPY --from=build /opt/itlviz /opt/itlviz
ENV PATH=/opt/itlviz/bin:$PATH
USER 10001
WORKDIR /home/itlviz
# The compiled kernels are reused on the same kind of CPU, and compiled again at start on any other.
RUN python -c "from itlviz.kernels import warm_up; warm_up()"
EXPOSE 8050
HEALTHCHECK CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8050/healthz')"]
CMD ["itlviz", "serve", "--host", "0.0.0.0", "--no-browser"]
