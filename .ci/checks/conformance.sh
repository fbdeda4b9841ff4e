#!/usr/bin/env bash
# Holds the library to CPython's order of events, on scenarios that it has never seen.
# Usage: .ci/checks/conformance.sh PYTHON_3_14 [MAVEN_ARGUMENT...]
# SEED repeats a run; COUNT is the number of scenarios in each of the twelve families.
set -euo pipefail

python=${1:?usage: .ci/checks/conformance.sh PYTHON_3_14 [MAVEN_ARGUMENT...]}
shift
root=$(cd "$(dirname "$0")/../.." && pwd)
seed=${SEED:-$((RANDOM * 32768 + RANDOM))}
scenarios=$(mktemp)
trap 'rm -f "$scenarios"' EXIT

echo "Conformance seed: $seed"
"$python" -B "$root/asyncio-api/src/test/conformance/generate.py" --seed "$seed" --count "${COUNT:-1000}" > "$scenarios"
cd "$root"
mvn -B -q -pl asyncio-api test -Dtest=ConformanceTest -Dconformance.file="$scenarios" "$@"
