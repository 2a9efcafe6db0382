#!/bin/sh
# Lets the image start with compiled kernels on any CPU.
#
#   kernels.sh --compile    when building: compiles them for each level of CPU that the builder can run
#   kernels.sh COMMAND...   when starting: picks the best of those levels that this CPU has, and runs COMMAND
set -eu

COMPILED=/opt/kernels

has() {
  for flag; do grep -qw "$flag" /proc/cpuinfo || return 1; done
}

levels=generic
if has avx2 bmi1 bmi2 f16c fma abm movbe; then
  levels="x86-64-v3 $levels"
  if has avx512f avx512bw avx512cd avx512dq avx512vl; then levels="x86-64-v4 $levels"; fi
fi

if [ "$1" = --compile ]; then
  for level in $levels; do
    NUMBA_CPU_NAME=$level NUMBA_CPU_FEATURES='' NUMBA_CACHE_DIR=$COMPILED/$level python "$(dirname "$0")/warm.py"
  done
  exit
fi

for level in ${NUMBA_CPU_NAME:-$levels}; do
  if [ -d "$COMPILED/$level" ]; then
    # Numba reads only a cache that it could write to. /dev/shm is writable even when the root is not.
    NUMBA_CACHE_DIR=$(mktemp -d /dev/shm/kernels.XXXXXX)
    cp -R "$COMPILED/$level/." "$NUMBA_CACHE_DIR"
    export NUMBA_CACHE_DIR NUMBA_CPU_NAME="$level" NUMBA_CPU_FEATURES=''
    break
  fi
done
exec "$@"
