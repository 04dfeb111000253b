# The client of ../server.gd, on Godot's own multiplayer and remote calls. The lines with Arena are all that a load test adds.
extends Node

const SERVER = 1

var playing = false
var seq = 0


func _ready():
	Engine.target_fps = 60
	Engine.iterations_per_second = int(ceil(Arena.input_rate)) if Arena.active else 20
	get_tree().connect("connected_to_server", self, "on_connected")
	get_tree().connect("connection_failed", self, "on_lost", ["cannot connect"])
	get_tree().connect("server_disconnected", self, "on_lost", ["the server closed the connection"])

	var addr = (Arena.addr if Arena.active else "127.0.0.1:7777").rsplit(":", true, 1)
	var peer = NetworkedMultiplayerENet.new()
	peer.compression_mode = NetworkedMultiplayerENet.COMPRESS_NONE  # as on the server
	if peer.create_client(addr[0], int(addr[1])) == OK:
		get_tree().network_peer = peer
	else:
		on_lost("cannot connect")


func on_connected():
	playing = true
	Arena.joined("game")


func on_lost(reason):
	Arena.refused(reason)
	get_tree().quit()


puppet func state(tick, ack, tick_usec, _x):
	Arena.ticked(tick, ack, tick_usec / 1000.0)


func _physics_process(_delta):
	if playing:
		seq += 1
		rpc_unreliable_id(SERVER, "input", seq, 1 if randf() < 0.5 else -1)
		Arena.input(seq)
