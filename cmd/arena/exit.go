package main

import (
	"fmt"

	"github.com/arena/arena/internal/conformance"
	"github.com/arena/arena/reports"
)

// exitCode is the error of a command that has already said all it has to say.
// Any other error is printed, and is exitUsage.
type exitCode int

const (
	exitPass        exitCode = 0
	exitFail        exitCode = 1
	exitUsage       exitCode = 2 // also a run that could not start
	exitInvalid     exitCode = 3
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// exitFor ends a command with the code of its verdict.
func exitFor(verdict reports.Verdict) error {
	switch verdict {
	case reports.Pass:
		return nil
	case reports.Invalid:
		return exitInvalid
	case reports.Interrupted:
		return exitInterrupted
	default:
		return exitFail
	}
}

func exitForCheck(verdict conformance.Outcome) error {
	switch verdict {
	case conformance.Passed:
		return nil
	case conformance.Failed:
		return exitFail
	case conformance.Interrupted:
		return exitInterrupted
	default:
		return exitUsage
	}
}
