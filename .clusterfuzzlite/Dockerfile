FROM gcr.io/oss-fuzz-base/base-builder:v1
RUN apt-get update && apt-get install -y --no-install-recommends \
    make libbz2-dev libjansson-dev liblzma-dev libxxhash-dev libzstd-dev zlib1g-dev
COPY . $SRC/deepdata
WORKDIR $SRC/deepdata
COPY .clusterfuzzlite/build.sh $SRC/
