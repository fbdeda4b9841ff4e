#!/usr/bin/env bash
# Makes a Maven repository to install into. It shares the user's downloads, and nothing of this library.
#   repository.sh DIRECTORY
set -euo pipefail
shopt -s nullglob
own=$HOME/.m2/repository
mkdir -p "$1/io"
for group in "$own"/* "$own"/io/*; do
  name=${group#"$own"/}
  [[ $name == io || $name == io/asyncio ]] || ln -s "$group" "$1/$name"
done
