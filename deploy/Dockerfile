# Build from the repository's root: docker build -f deploy/Dockerfile -t cardspeak .
# Then: docker run --rm -v "$PWD:/data" cardspeak audit hands
FROM python:3.11-slim
COPY . /source
RUN pip install --no-cache-dir /source && useradd --uid 10001 cardspeak
USER cardspeak
WORKDIR /data
ENTRYPOINT ["cardspeak"]
