#!/usr/bin/env bash
# Runs the installed packages inside other frameworks, from apps outside the checkout. It needs redis-server on the path.
#   hosts.sh JDK17_HOME JDK25_HOME MAVEN_REPOSITORY
set -euo pipefail
jdk17=$1 jdk25=$2
export MAVEN_OPTS="${MAVEN_OPTS:-} -Dmaven.repo.local=$3"
checks=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r "$checks/spring" "$checks/recipes" "$work"
opens=--add-opens=java.base/java.lang=ALL-UNNAMED

cd "$work/recipes"
JAVA_HOME=$jdk25 mvn -B -q -ntp test -DargLine="$opens --enable-native-access=ALL-UNNAMED"
echo "ok     the recipes"

cd "$work/spring"
JAVA_HOME=$jdk17 mvn -B -q -ntp compile dependency:copy-dependencies -DoutputDirectory=lib
JAVA_HOME=$jdk17 mvn -B -q -ntp dependency:copy -Dmdep.stripVersion -DoutputDirectory=. \
  -Dartifact=io.opentelemetry.javaagent:opentelemetry-javaagent:2.34.0
echo "--- Spring Boot on JDK 17"
python3 "$checks/spring.py" "$jdk17/bin/java"
echo "--- Spring Boot on JDK 25, under the OpenTelemetry agent"
python3 "$checks/spring.py" "$jdk25/bin/java" "$opens" -javaagent:opentelemetry-javaagent.jar \
  -Dotel.traces.exporter=none -Dotel.metrics.exporter=none -Dotel.logs.exporter=none
