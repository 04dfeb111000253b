# arena.gd tells arena, the load tester, what this client sees. Unless arena started the client, it does nothing.
# Add it as an autoload named Arena, in Godot 3 or 4. It reports frames by itself, and no call blocks.
# If one process plays several bots, pass bot: from 0 to bots - 1.
extends Node

var active = OS.get_environment("ARENA_EVENTS") != ""
var addr = OS.get_environment("ARENA_ADDR")  # the server to connect to
var index = OS.get_environment("ARENA_INDEX").to_int()  # the first bot's number in the run
var bots = OS.get_environment("ARENA_COUNT").to_int()  # how many bots to play
var input_rate = OS.get_environment("ARENA_INPUT_RATE").to_float()  # inputs a second from each

var _socket = PacketPeerUDP.new()
var _godot4 = Engine.get_version_info()["major"] >= 4
var _frame_reported = false


func joined(room, bot = 0): _report(bot, "joined " + str(room))
func waiting(bot = 0): _report(bot, "waiting")
func input(seq, bot = 0): _report(bot, "input %d" % seq)
func finished(bot = 0): _report(bot, "finished")
func refused(reason, bot = 0): _report(bot, "refused " + str(reason))
func fail(text, bot = 0): _report(bot, "fail " + str(text))
func record(label, ms, bot = 0): _report(bot, "record %s %f" % [label, ms])
func count(label, n = 1, bot = 0): _report(bot, "count %s %d" % [label, n])


# Call this for every state that arrives. ack is the seq of the newest input that the server has applied.
func ticked(tick = null, ack = null, tick_ms = null, bot = 0):
	_report_frame()  # Godot reads the network before _process, so a frame's first state marks its start
	var line = "ticked"
	if tick != null: line += " tick=%d" % tick
	if ack != null: line += " ack=%d" % ack
	if tick_ms != null: line += " tickMs=%f" % tick_ms
	_report(bot, line)


func _init():
	if active: _socket.set_dest_address("127.0.0.1", OS.get_environment("ARENA_EVENTS").split(":")[-1].to_int())
	# Frames go on while the game is paused.
	if _godot4: set("process_mode", 3)  # PROCESS_MODE_ALWAYS
	else: set("pause_mode", 2)  # PAUSE_MODE_PROCESS


func _process(_delta):
	_report_frame()
	_frame_reported = false


func _report_frame():
	if not _frame_reported: _send("frame")
	_frame_reported = true


func _report(bot, what):
	_send("%d %s" % [index + bot, what.replace("\n", " ").left(2000)])


func _send(line):
	if active: _socket.put_packet(line.to_utf8_buffer() if _godot4 else line.to_utf8())
