#!/usr/bin/env bash
# Runs a server, NATS, three workers and a coordinator as six hosts in network namespaces,
# and shows that the workers' merged histogram is the one that a single machine records.
# It needs root, iproute2 and nats-server. Usage: bench/namespaces.sh PATH-TO-ARENA
set -euo pipefail
arena=$(realpath "$1") scratch=$(mktemp -d) net=arena$$
hosts=(server nats worker1 worker2 worker3 coordinator)
started=()

clean_up() {
  kill "${started[@]}" 2>/dev/null || true
  for host in switch "${hosts[@]}"; do ip netns delete "$net-$host" || true; done
  rm -r "$scratch"
}
trap clean_up EXIT
on() { ip netns exec "$net-$1" "${@:2}"; }
start() {
  ip netns exec "$net-$1" "${@:2}" 2>>"$scratch/log" &
  started+=($!)
}

ip netns add "$net-switch"
on switch ip link add bridge0 up type bridge
for i in "${!hosts[@]}"; do
  host=${hosts[i]}
  ip netns add "$net-$host"
  on switch ip link add name "$host" up master bridge0 type veth peer name eth0 netns "$net-$host"
  on "$host" ip address add "10.77.0.$((i + 1))/24" dev eth0
  on "$host" ip link set eth0 up
done
server=10.77.0.1:7777 nats=nats://10.77.0.2:4222

start server "$arena" serve --listen "$server"
start nats nats-server
sleep 2
for worker in worker1 worker2 worker3; do start "$worker" "$arena" worker --name "$worker" --nats "$nats"; done

# Real delays differ between two runs, so each bot also records samples that follow from its number and the seed.
cat >"$scratch/drawn.js" <<'END'
function onInput(bot) {
  bot.data.count ??= 0;
  if (bot.data.count++ < 100) bot.record("drawn", bot.index / 10 + bot.random() * 50);
}
END
run=("$arena" bots --addr "$server" --count 300 --script "$scratch/drawn.js")
on coordinator "${run[@]}" --workers 3 --nats "$nats" --json "$scratch/merged.json"
on coordinator "${run[@]}" --json "$scratch/whole.json"

drawn() { sed -n '/"custom.drawn": {/,/}/{/"histogram"/{p;q}}' "$scratch/$1.json"; }
[ -n "$(drawn merged)" ] && [ "$(drawn merged)" = "$(drawn whole)" ] || { echo "The histograms differ." >&2; exit 1; }
echo "Three workers and one machine give the same histogram, byte for byte."
