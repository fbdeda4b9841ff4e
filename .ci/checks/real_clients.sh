#!/usr/bin/env bash
# Has real clients talk to the demo servers: curl to http-gateway, directly and through proxy, and redis-cli and
# redis-benchmark to kv-server. Everything stays on loopback.
#
# Usage: .ci/checks/real_clients.sh asyncio-examples/target/asyncio-examples.jar
set -euo pipefail

jar=${1:?usage: $0 EXAMPLES_JAR}
java=${JAVA_HOME:+$JAVA_HOME/bin/}java
logs=$(mktemp -d)
servers=()

stop_servers() {
    for pid in "${servers[@]}"; do
        kill "$pid" 2>/dev/null || true
    done
    wait
    rm -r "$logs"
}
trap stop_servers EXIT

fail() {
    echo "FAILED: $1" >&2
    tail -n 20 "$logs"/*.log >&2
    exit 1
}

# await_line NAME TEXT: waits until that server has printed the text.
await_line() {
    for _ in $(seq 600); do
        grep -q "$2" "$logs/$1.log" && return
        sleep 0.1
    done
    fail "$1 never printed '$2'"
}

# start COMMAND [OPTION...]: starts a demo server, and sets $port.
start() {
    : >"$logs/$1.log"
    "$java" -jar "$jar" "$@" --port 0 >>"$logs/$1.log" 2>&1 &
    servers+=($!)
    await_line "$1" "Serving on"
    port=$(sed -n 's/^Serving on .*://p' "$logs/$1.log")
}

# expect WHAT EXPECTED ACTUAL
expect() {
    [[ $3 == "$2" ]] || fail "$1: expected '$2', got '$3'"
    echo "ok  $1"
}

get() {
    curl --silent --noproxy '*' --max-time "${2:-60}" --write-out '%{http_code}' "http://127.0.0.1:$port$1" | tr '\n' ' '
}

redis() {
    timeout 60 redis-cli -h 127.0.0.1 -p "$port" "$@" | paste -sd ' ' -
}

start http-gateway --deadline 5000
expect "the gateway joins both answers" "12 euros, 3 in stock 200" "$(get '/product?price=50&stock=50')"
expect "curl gives up on a slow page" "000" "$(get '/product?stock=60000' 1)"
# Well before the deadline could have done it.
sleep 2
expect "its leaving calls off the back end" 1 "$(grep -c 'stock back end was called off' "$logs/http-gateway.log")"
expect "the deadline gives a 504" "The back ends took more than 5000 ms 504" "$(get '/product?price=60000')"
await_line http-gateway "price back end was called off"

start proxy --to-port "$port"
expect "the page comes through the proxy" "12 euros, 3 in stock 200" "$(get /product)"

start kv-server
expect "PING" PONG "$(redis ping)"
expect "SET" OK "$(redis set greeting 'hello, world')"
expect "GET" "hello, world" "$(redis get greeting)"
expect "DEL" 1 "$(redis del greeting absent)"
expect "GET of a deleted key" "(nil)" "$(redis --no-raw get greeting)"
expect "BLPOP times out" "(nil)" "$(redis --no-raw blpop jobs 0.1)"
redis blpop jobs 30 >"$logs/popped" &
popper=$!
sleep 0.5
expect "RPUSH" 1 "$(redis rpush jobs first)"
wait $popper
expect "BLPOP is woken by it" "jobs first" "$(cat "$logs/popped")"

# It asks for the server's CONFIG first, and warns of the refusal.
rates=$(timeout 300 redis-benchmark -h 127.0.0.1 -p "$port" -t set,get -n 50000 -P 16 -c 20 -d 5 --csv 2>"$logs/benchmark.log") ||
    fail "redis-benchmark"
expect "a pipelined redis-benchmark" "SET GET" "$(grep -oE '^"(SET|GET)"' <<<"$rates" | tr -d '"' | paste -sd ' ' -)"
expect "what it wrote is there" 5 "$(redis get key:__rand_int__ | tr -d '\n' | wc -c | tr -d ' ')"
echo "$rates" | cut -d, -f1,2

expect "no server logged a failure" "" "$(grep -hE 'SEVERE|Exception|LEAK' "$logs"/{http-gateway,proxy,kv-server}.log || true)"
