#!/bin/sh
# Runs a short campaign with two workers and a PostgreSQL of its own on loopback,
# which it removes afterwards. FOR says how long, and PORT where.
set -eu
cd "$(dirname "$0")/.."
farm=bin/refract-farm out=demo-out/farm

for debian in /usr/lib/postgresql/*/bin; do PATH=$debian:$PATH; done
command -v initdb >/dev/null || { echo "farm-demo: PostgreSQL is not installed; it is in the package postgresql" >&2 && exit 2; }

data=$(mktemp -d) workers=
# PostgreSQL will not run as root.
server() (
	cd "$data"
	if [ "$(id -u)" = 0 ]; then chown nobody . && setpriv --reuid=nobody --regid="$(id -g nobody)" --clear-groups "$@"; else "$@"; fi
)
finish() {
	[ -z "$workers" ] || kill $workers 2>/dev/null || true
	server pg_ctl -D db -m immediate stop >/dev/null 2>&1 || true
	rm -rf "$data"
}
trap finish EXIT
trap 'exit 130' INT TERM

# Settings of the user's own must not lead anywhere else.
unset PGSERVICE PGHOSTADDR PGOPTIONS
PGPASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
export PGHOST=127.0.0.1 PGPORT="${PORT:-54329}" PGUSER=refract PGDATABASE=postgres PGSSLMODE=disable PGPASSWORD
echo "$PGPASSWORD" | server tee password >/dev/null
server initdb -D db -U refract -A scram-sha-256 --pwfile=password --no-locale -E UTF8 --no-sync >/dev/null
server pg_ctl -D db -l log -o "-h $PGHOST -p $PGPORT -k ''" start >/dev/null 2>&1 ||
	{ cat "$data/log" >&2 && echo "farm-demo: PostgreSQL did not start; PORT=N picks another port" >&2 && exit 2; }

$farm start --for "${FOR:-30s}"
for name in first second; do
	$farm work --name $name --jobs 1 &
	workers="$workers $!"
done
for worker in $workers; do wait "$worker"; done
workers=
$farm status
rm -rf $out
$farm pull --out $out >/dev/null || [ $? = 1 ]
echo "The campaign is in $out; next try: bin/refract report $out"
