# Any Debian-like base with Python 3.11 as `python3` will do.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# For a build without a network, point these at a mounted folder of wheels.
ARG PIP_FIND_LINKS=""
ARG PIP_NO_INDEX=0
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY requirements.lock /source/
RUN python3 -m venv /opt/predictor \
    && /opt/predictor/bin/pip install --only-binary :all: --no-deps -r /source/requirements.lock
COPY pyproject.toml README.md LICENSE /source/
COPY models /source/models
COPY predictor /source/predictor
RUN /opt/predictor/bin/pip install --no-deps /source && /opt/predictor/bin/pip check

# No USER: TIRA's output folder belongs to the host.
FROM ${BASE} AS runtime
COPY --from=build /opt/predictor /opt/predictor
RUN ln -s /opt/predictor/bin/predictor /usr/local/bin/predictor
# NumPy would start a thread for each of the host's cores, whatever the quota.
ENV OPENBLAS_NUM_THREADS=1
ENTRYPOINT ["/usr/local/bin/predictor"]
CMD ["predict"]

FROM runtime AS cuda
# Built for CUDA 12.6, which still has kernels for the GTX 1080. Later default builds do not.
RUN /opt/predictor/bin/pip install --no-cache-dir torch==2.7.1
ENV NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility

# Last, so that it is the default.
FROM runtime AS cpu
