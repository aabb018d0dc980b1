#!/bin/sh
# Starts a bundle's benchmarks, unpacking their libraries the first time.
set -e
bin=$(dirname "$(realpath "$0")")
find "$bin/../lib" -name '*.xz' -exec xz -d -f {} +
exec "$bin/trilume_bench.bin" "$@"
