// Package botclient plays against a game server. [Dial] gives one bot to steer
// by hand, and [Run] runs a whole scenario and judges the server.
package botclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"runtime"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/arena/arena/botclient/internal/cluster"
	"github.com/arena/arena/botclient/internal/swarm"
	"github.com/arena/arena/internal/judge"
	"github.com/arena/arena/internal/judge/tally"
	"github.com/arena/arena/internal/subprocess"
	"github.com/arena/arena/internal/text/secret"
	"github.com/arena/arena/internal/version"
	"github.com/arena/arena/reports"
	"github.com/arena/arena/scenarios"
)

// Options hold what is no part of a scenario. The zero value works.
type Options struct {
	// Token goes into each Join, and into no report.
	Token string
	// Env is what scripts get as bot.env, and commands as environment variables. Its values reach workers, and no report.
	Env map[string]string
	// AllowExec lets a group's Exec run. Leave it off for a scenario from someone whom you would not give a shell.
	AllowExec bool
	// Behaviors adds to the built-in behaviours, under the names that groups use.
	Behaviors map[string]Behavior
	// Progress is called about once a second.
	Progress func(Progress)
	// Interim gets the report so far, which has no verdict yet. It is called as often, or less if it is slow.
	Interim func(*reports.Report)
	// FailFast ends the run as a FAIL once nothing that follows could undo a failure.
	FailFast bool
	// Log gets what scripts print.
	Log io.Writer
	// Trace gets a line for all that each scripted bot sends, receives and reports, and that each command reports and prints.
	// It is for a few bots.
	Trace io.Writer
	// Sources are local addresses to connect from, in turn. Each brings a range of ports.
	Sources []netip.Addr
	// Dial stands in for the system's network.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
	// Workers, if above 0, spreads the bots over that many processes that [Work] on NATS.
	// Their own options then stand in for Log, Trace, Sources and Dial.
	Workers int
	NATS    *nats.Conn

	system subprocess.System // runs the groups' commands
}

// UnreachableError means that no bot could connect to the server.
type UnreachableError struct {
	Addr, Cause string
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("cannot connect to %s: %s", e.Addr, e.Cause)
}

// Run runs a scenario and judges the server. An error means that the run could
// not start. If ctx ends first, the report has what was measured until then.
func Run(ctx context.Context, scenario scenarios.Scenario, options Options) (*reports.Report, error) {
	options.system = subprocess.SystemOf(ctx)
	bundles, err := bundleScripts(scenario.Groups)
	if err != nil {
		return nil, err
	}
	plan, rules, err := newPlan(scenario, bundles, options)
	if err != nil {
		return nil, err
	}
	if options.Workers == 0 {
		bots, err := swarm.New(plan)
		if err != nil {
			return nil, err
		}
		defer bots.Stop()
		return runAndJudge(ctx, bots, plan, rules, options)
	}
	if options.NATS == nil {
		return nil, errors.New("workers are found on NATS: set Options.NATS too")
	}
	job := cluster.Job{Scenario: plan.Scenario, Bundles: bundles, Token: options.Token, Env: options.Env}
	workers, err := cluster.Claim(ctx, options.NATS, options.Workers, job, len(plan.Cohorts))
	if err != nil {
		return nil, err
	}
	defer workers.Release()
	report, err := runAndJudge(ctx, workers, plan, rules, options)
	if err == nil {
		report.Workers = workers.Report()
	}
	return report, err
}

func runAndJudge(
	ctx context.Context, bots cluster.Executor, plan swarm.Plan, rules *judge.Rules, options Options,
) (*reports.Report, error) {
	run := describe(plan.Scenario)
	c := coordinator{scenario: plan.Scenario, totals: tally.New(plan.Cohorts), progress: options.Progress}
	if options.Interim != nil {
		c.interim = func() { options.Interim(rules.Interim(run, c.totals)) }
	}
	if options.FailFast {
		c.hasFailed = func() bool { return rules.HasFailed(run, c.totals) }
	}
	if err := c.run(ctx, bots); err != nil {
		return nil, err
	}
	report := rules.Report(run, c.totals, c.stopped)
	switch {
	case !errors.Is(c.stopped, errFailedFast):
	case report.Verdict == reports.Pass: // a part of a run is never a PASS
		report = rules.Report(run, c.totals, context.Canceled)
	default:
		report.Notes = append(report.Notes, "The run was ended early, once its failure was certain.")
	}
	return report, nil
}

func describe(s scenarios.Scenario) reports.Run {
	return reports.Run{
		Name: s.Name, Addr: secret.Redacted(s.Addr), Seed: s.Seed, TickRate: s.TickRate, StateRate: s.StateRate,
		Started: time.Now().UTC().Truncate(time.Millisecond), Version: version.String(), Scenario: s.YAML(),
		Machine: reports.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, CPUs: runtime.NumCPU(), GoVersion: runtime.Version()},
	}
}
