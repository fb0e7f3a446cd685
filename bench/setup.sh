# Sourced by each benchmark. Gives it a scratch folder as its working directory, and a database:
# the one in BENCH_URL, where tables are kept for the next run, or else a throwaway one.
set -euo pipefail
export LC_ALL=C

bench=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
pagekeel=$bench/../pagekeel
scratch=$(mktemp -d)
cd "$scratch"
"$pagekeel" --help >/dev/null

as_owner() {
  if [ "$(id -u)" = 0 ]; then setpriv --reuid=nobody --regid=nogroup --clear-groups "$@"; else "$@"; fi
}

clean_up() {
  # Only the jobs that still run: the id of one that has ended may be another process's by now.
  for pid in $(jobs -pr); do kill "$pid" 2>/dev/null || true; done
  wait
  for running in "$scratch"/*/postmaster.pid; do
    [ ! -f "$running" ] || as_owner pg_ctl -s -D "$(dirname "$running")" -m immediate stop || true
  done
  rm -rf "$scratch"
}
trap clean_up EXIT

if [ -z "${BENCH_URL:-}" ]; then
  PATH=$PATH:$(pg_config --bindir)
  port=${BENCH_PORT:-54329}
  [ "$(id -u)" != 0 ] || chown nobody "$scratch"
  as_owner initdb -A trust -U postgres -E UTF8 "$scratch/postgres" >/dev/null
  as_owner pg_ctl -s -D "$scratch/postgres" -l "$scratch/postgres.log" -o "-p $port -k ''" start
  BENCH_URL=postgres://postgres@127.0.0.1:$port/postgres
fi

sql() { psql -XqAt -v ON_ERROR_STOP=1 "$BENCH_URL" "$@"; }

# Takes invoices or events, and a number of rows. Makes that table unless it is there, and prints its name.
made() {
  [ -n "$(sql -c "select to_regclass('$1_$2')")" ] ||
    sql -v table="$1_$2" -v rows="$2" -f "$bench/$1.sql"
  echo "$1_$2"
}

# Runs a command, and prints the seconds that it took.
seconds() {
  local start=$EPOCHREALTIME
  "$@" >"$scratch/output" 2>&1 || { cat "$scratch/output" >&2; return 1; }
  awk -v from="$start" -v to="$EPOCHREALTIME" 'BEGIN { printf "%.2f", to - from }'
}

median() { printf '%s\n' "$@" | sort -n | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }
ratio() { awk -v a="$1" -v b="$2" 'BEGIN { printf "%.2f", a / b }'; }

# Starts a real Temporal server, tuned as `dev` tunes it, and points later commands at it.
start_temporal() {
  local port=${BENCH_TEMPORAL_PORT:-27233}
  mkdir temporal
  echo 'temporal: {task_queue: idle}' >temporal/pagekeel.yaml
  JAVA_OPTS=-Xmx64m "$pagekeel" dev --config temporal/pagekeel.yaml --port "$port" --ui-port $((port + 1)) >temporal/log 2>&1 &
  until grep -q Ready temporal/log; do kill -0 $!; sleep 0.2; done
  export TEMPORAL_ADDRESS=127.0.0.1:$port
}
