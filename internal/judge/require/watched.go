package require

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/arena/arena/internal/judge/measure"
)

// setPercentOfCore insists on the percent sign, since 0.5 could mean half a core.
func (r *Requirement) setPercentOfCore(text string) error {
	text, r.Percent = strings.CutSuffix(text, "%")
	if !r.Percent || !numberForm.MatchString(text) {
		return errors.New("the limit of server_cpu is in percent of one core, as in 50% for half a core or 200% for two")
	}
	r.Limit, _ = strconv.ParseFloat(text, 64)
	return nil
}

// Leak stands for all checks on leaks, such as leak.memory. They have no limit to set, and can only be turned off.
const Leak = "leak"

// CutWatched returns the requirements in force that the server's watcher judges, on server_cpu and leaks, and the texts of all the others.
func CutWatched(texts []string) (watched []Requirement, others []string) {
	for _, text := range texts {
		if r, err := Parse(text); err == nil && (r.Measure == measure.ServerCPU || r.Measure == Leak) {
			watched = append(slices.DeleteFunc(watched, r.Replaces), r)
		} else {
			others = append(others, text)
		}
	}
	return watched, others
}
