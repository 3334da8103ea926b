# Untested: it has never been built.
#   docker build -f deploy/Dockerfile -t streamseek .
#   docker run -d --name streamseek -p 8620:8620 -v streamseek:/data streamseek
#   docker exec streamseek cat /data/store/token
# For a configuration, mount it and add the command: -v ./site.toml:/site.toml:ro streamseek serve --config /site.toml
FROM python:3.14-slim
COPY pyproject.toml constraints.txt README.md LICENSE LICENSE-APACHE-2.0 NOTICE /build/
COPY src /build/src
RUN pip install --no-cache-dir --constraint /build/constraints.txt '/build[sites]' \
    && rm -r /build \
    && useradd --create-home --home-dir /data streamseek
USER streamseek
ENV STREAMSEEK_HOST=0.0.0.0 STREAMSEEK_DATA_DIR=/data/store
VOLUME /data
EXPOSE 8620
HEALTHCHECK --start-period=15m \
    CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8620/healthz')"]
ENTRYPOINT ["streamseek"]
CMD ["serve"]
