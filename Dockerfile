FROM python:3.11-slim-bookworm AS build
ENV PIP_NO_CACHE_DIR=1
WORKDIR /src
COPY constraints.txt .
# PyPI's PyTorch brings the CUDA libraries, so the host needs only the NVIDIA driver. They are
# several gigabytes, so they have a layer that a change to the code leaves alone.
# The `cpu` service sets TORCH_INDEX to PyTorch's own index, whose build needs none of them.
ARG TORCH_INDEX
RUN python -m venv /opt/venv \
    && /opt/venv/bin/pip install -c constraints.txt torch \
        ${TORCH_INDEX:+--no-deps --index-url $TORCH_INDEX}
COPY . .
ARG INSTALL=.[ocr]
RUN /opt/venv/bin/pip install -c constraints.txt "$INSTALL"

FROM python:3.11-slim-bookworm
RUN useradd --create-home --uid 10001 coattend
COPY --from=build /opt/venv /opt/venv
USER 10001
WORKDIR /home/coattend
# Every address inside the container; what the outside sees is up to the published port.
ENV PATH=/opt/venv/bin:$PATH COATTEND_HOST=0.0.0.0 COATTEND_PORT=8000
ENV ORT_DISABLE_TELEMETRY=1
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=120s \
    CMD no_proxy=127.0.0.1 python -c \
    "import urllib.request as r; r.urlopen('http://127.0.0.1:$COATTEND_PORT/health')"
ENTRYPOINT ["coattend"]
CMD ["serve"]
