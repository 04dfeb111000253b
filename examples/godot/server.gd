# A small game for Godot 3 that knows nothing of arena. Players call input, and get a call of state each tick.
#
#   PORT=7777 godot3-server -s server.gd
#
# WORK_MS adds that much work to each tick.
extends SceneTree


class Game extends Node:
	var work_ms = int(OS.get_environment("WORK_MS"))
	var tick = 0
	var tick_usec = 0
	var players = {}

	func _ready():
		get_tree().connect("network_peer_connected", self, "add_player")
		get_tree().connect("network_peer_disconnected", self, "remove_player")

	func add_player(id):
		players[id] = {x = 0, seq = 0}

	func remove_player(id):
		players.erase(id)

	remote func input(seq, dx):
		var player = players[get_tree().get_rpc_sender_id()]
		player.seq = seq
		player.x += dx

	func _physics_process(_delta):
		var began = OS.get_ticks_usec()
		tick += 1
		if work_ms > 0:
			OS.delay_msec(work_ms)
		for id in players:
			rpc_unreliable_id(id, "state", tick, players[id].seq, tick_usec, players[id].x)
		tick_usec = OS.get_ticks_usec() - began


func _initialize():
	Engine.iterations_per_second = 20
	var port = int(OS.get_environment("PORT"))
	var peer = NetworkedMultiplayerENet.new()
	peer.server_relay = false
	# Godot compresses by default since 3.4, and arena cannot read compressed ENet.
	peer.compression_mode = NetworkedMultiplayerENet.COMPRESS_NONE
	peer.set_bind_ip("127.0.0.1")
	if peer.create_server(port, 1000) != OK:
		quit(1)
		return
	network_peer = peer
	var game = Game.new()
	game.name = "Game"
	root.add_child(game)
	print("listening on port ", port)
