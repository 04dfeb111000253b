//go:build linux

package main

import (
	"fmt"
	"log"
)

// capacity finds the most bots that PASS when both halves are arena. Given a
// baseline, it does the same for that build, in alternation, since the answer moves with the machine.
func capacity(h *harness) ([]target, error) {
	floor, err := h.cached(bothFloor)
	if err != nil {
		return nil, err
	}
	ceiling := botsPerCore(max(floor.serverMicros, floor.botsMicros))
	builds := []string{"arena"}
	if h.baseline != "" {
		builds = append(builds, "baseline")
	}
	found := map[string][]float64{}
	for range h.runs {
		for _, build := range builds {
			bots, err := h.mostBots(build, ceiling)
			if err != nil {
				return nil, err
			}
			log.Printf("%s: %d bots PASS", build, bots)
			found[build] = append(found[build], float64(bots))
		}
	}
	most := median(found["arena"])
	targets := []target{atLeast(fmt.Sprintf("most bots that PASS, against 70%% of the floor's %.0f", ceiling), most, 0.7*ceiling, "")}
	if h.baseline == "" {
		return targets, nil
	}
	theirs := median(found["baseline"])
	if theirs == 0 {
		return nil, fmt.Errorf("no step passed with %s; is the machine idle?", h.baseline)
	}
	return append(targets, atLeast(fmt.Sprintf("most bots that PASS ÷ the baseline's %.0f", theirs), most/theirs, 1.4, "×")), nil
}

// mostBots starts its search near the answer, which saves the steps that only double.
func (h *harness) mostBots(build string, ceiling float64) (int, error) {
	server, port, err := h.serve(serverOf(build))
	if err != nil {
		return 0, err
	}
	defer server.stop()
	search := fmt.Sprintf("capacity --start %.0f --max %.0f --step-duration %s --drain 1s", ceiling/2, 2*ceiling, h.window)
	report, err := h.reportOf(build, port, search)
	if err != nil {
		return 0, err
	}
	if report.Capacity == nil {
		return 0, fmt.Errorf("the search of %s did not end", build)
	}
	return report.Capacity.Bots, nil
}
