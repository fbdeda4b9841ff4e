#!/usr/bin/env bash
# Installs the committed tree from a fresh clone, as a user would, and checks the packages: that a second build gives the
# same bytes, and that an app outside the checkout runs on the class path and the module path.
#   packages.sh JDK17_HOME JDK25_HOME MAVEN_REPOSITORY
set -euo pipefail
jdk17=$1 jdk25=$2
export MAVEN_OPTS="${MAVEN_OPTS:-} -Dmaven.repo.local=$3"
checkout=$(git -C "$(dirname "$0")" rev-parse --show-toplevel)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
maven() { JAVA_HOME=$jdk17 mvn -B -q -ntp "$@"; }

build() {
  git clone -q "$checkout" "$work/$1"
  (cd "$work/$1" && maven -DskipTests "${@:2}" && sha256sum ./*/target/asyncio-*.jar > "$work/$1.sums")
}
build first -Prelease install
build second package
diff <(grep -v javadoc "$work/first.sums") "$work/second.sums"
for module in api netty; do
  for kind in sources javadoc; do grep -q "asyncio-$module-.*-$kind.jar" "$work/first.sums"; done
done
echo "ok     two builds give the same $(wc -l < "$work/second.sums") jars"

cp -r "$checkout/.ci/checks/consumer" "$work/app"
cd "$work/app"
maven compile dependency:copy-dependencies -DoutputDirectory=lib
echo "ok     the app builds, and inherits $(find lib -name '*.jar' | wc -l) jars"
openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1 \
  -keyout key.pem -out cert.pem 2> /dev/null

expect() {
  local mode=$1 printed
  shift
  printed=$("$@" cert.pem key.pem 2> errors.txt) || { cat errors.txt; exit 1; }
  if [ "$printed" != "hello $mode" ] || { [ "$mode" = mounted ] && [ -s errors.txt ]; }; then
    echo "FAILED $*: it printed '$printed'" && cat errors.txt && exit 1
  fi
  echo "ok     $mode: ${*:2}"
}
class_path=(-cp 'target/classes:lib/*' example.App)
module_path=(-p target/classes:lib -m example/example.App)
expect platform "$jdk17/bin/java" "${class_path[@]}"
expect platform "$jdk17/bin/java" "${module_path[@]}"
expect virtual "$jdk25/bin/java" "${class_path[@]}"
expect virtual "$jdk25/bin/java" "${module_path[@]}"
expect mounted "$jdk25/bin/java" --add-opens java.base/java.lang=ALL-UNNAMED "${class_path[@]}"
expect mounted "$jdk25/bin/java" --add-opens java.base/java.lang=io.asyncio "${module_path[@]}"

rm lib/bc*.jar
"$jdk17/bin/javac" -p lib -d plain without-pem/module-info.java without-pem/plain/App.java
for path in "-cp plain:lib/* plain.App" "-p plain:lib -m plain/plain.App"; do
  read -ra words <<< "$path"
  printed=$("$jdk17/bin/java" "${words[@]}" cert.pem)
  [[ $printed == "it runs"*org.bouncycastle:bcpkix-jdk18on* ]] || { echo "FAILED $path: it printed '$printed'" && exit 1; }
  echo "ok     without Bouncy Castle: $path"
done
