extends SceneTree

var arena = preload("arena.gd").new()
var frames = 0


func _initialize():
	root.add_child(arena)
	paused = true


func _idle(_delta):
	frames += 1
	if frames < 3:
		return false
	print(("active=%s %s %d %d %s" % [arena.active, arena.addr, arena.index, arena.bots, arena.input_rate]).to_lower())
	arena.waiting()
	arena.joined("café\n7 finished", 1)
	arena.input(12.0, 1)  # as a number from JSON is
	arena.ticked(9007199254740993, 12, 0.75, 1)
	arena.ticked(null, 0)
	arena.ticked()
	arena.record("login", 41.25)
	arena.count("kills")
	arena.fail("€".repeat(50000))
	arena.refused("full")
	arena.finished(1)
	quit()
	return true
