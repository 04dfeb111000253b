package botclient

import "github.com/arena/arena/botclient/internal/swarm"

// MachineError means that this machine has too few descriptors or ports for a run's bots.
type MachineError = swarm.MachineError
