FROM python:3.11-slim AS build
WORKDIR /src
COPY requirements/runtime.txt requirements/runtime.txt
RUN python3 -m venv /opt/reslice \
    && /opt/reslice/bin/pip install --no-cache-dir --requirement requirements/runtime.txt
COPY . .
# The server uses z3's library, not its 30 MB command.
RUN /opt/reslice/bin/pip install --no-cache-dir --no-deps . \
    && /opt/reslice/bin/pip uninstall --yes pip setuptools \
    && rm /opt/reslice/bin/z3

FROM python:3.11-slim
COPY --from=build /opt/reslice /opt/reslice
ENV PATH=/opt/reslice/bin:$PATH
USER 65532:65532
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=15s \
    CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
CMD ["reslice", "serve", "--host", "0.0.0.0", "--port", "8000"]
