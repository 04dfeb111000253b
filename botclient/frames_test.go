package botclient_test

import (
	"testing"
	"time"

	"github.com/arena/arena/internal/testkit/pipeproc"
	"github.com/arena/arena/reports"
)

func TestBlameThroughAClientsFrames(t *testing.T) {
	const s, ms = time.Second, time.Millisecond
	for name, c := range map[string]struct {
		client  ownClient
		verdict reports.Verdict
		says    string
	}{
		"healthy":                          {ownClient{}, reports.Pass, ""},
		"ten frames a second":              {ownClient{frame: 100 * ms}, reports.Pass, "100ms"},
		"nearly ten frames a second":       {ownClient{frame: 93 * ms}, reports.Pass, ""},
		"a hitch":                          {ownClient{hang: span{3 * s, 150 * ms}}, reports.Pass, ""},
		"a hang":                           {ownClient{hang: span{3 * s, s}}, reports.Invalid, "frame"},
		"two frames a second":              {ownClient{frame: 500 * ms}, reports.Invalid, "frame"},
		"a slow server":                    {ownClient{tickPeriod: 55 * ms}, reports.Fail, ""},
		"a slow server, ten frames":        {ownClient{tickPeriod: 55 * ms, frame: 100 * ms}, reports.Fail, ""},
		"a freeze":                         {ownClient{freeze: span{3 * s, 300 * ms}}, reports.Fail, ""},
		"a freeze, ten frames":             {ownClient{freeze: span{3 * s, 500 * ms}, frame: 100 * ms}, reports.Fail, ""},
		"a freeze beside a hang":           {ownClient{freeze: span{6 * s, s}, hang: span{2 * s, s}}, reports.Fail, ""},
		"a freeze that outlasts a hang":    {ownClient{freeze: span{2 * s, 4 * s}, hang: span{2 * s, s}}, reports.Fail, ""},
		"a freeze within a hang":           {ownClient{freeze: span{3 * s, s}, hang: span{2 * s, 3 * s}}, reports.Invalid, "frame"},
		"no frames":                        {ownClient{noFrames: true}, reports.Pass, ""},
		"no frames, and a hang":            {ownClient{noFrames: true, hang: span{3 * s, s}}, reports.Invalid, `"frame"`},
		"no frames, and a hang to the end": {ownClient{noFrames: true, hang: span{3 * s, time.Hour}}, reports.Invalid, `"frame"`},
		"no frames, and a slow server":     {ownClient{noFrames: true, tickPeriod: 55 * ms}, reports.Invalid, `"frame"`},
		"one state a frame, ten frames":    {ownClient{newestOnly: true, frame: 100 * ms}, reports.Invalid, "one state"},
		"one state a frame, 19 frames":     {ownClient{newestOnly: true, frame: 53 * ms}, reports.Invalid, "one state"},

		"no inputs":                   {ownClient{inputPeriod: -1}, reports.Pass, "not reported"},
		"92% of the inputs":           {ownClient{inputPeriod: 54 * ms}, reports.Pass, ""},
		"83% of the inputs":           {ownClient{inputPeriod: 60 * ms}, reports.Invalid, "inputs"},
		"few inputs, a slow server":   {ownClient{inputPeriod: 70 * ms, tickPeriod: 70 * ms}, reports.Fail, ""},
		"seqs that skip":              {ownClient{seq: func(n int64) int64 { return 1e12 + 3*n }}, reports.Pass, ""},
		"seqs that wrap":              {ownClient{seq: func(n int64) int64 { return int64(int16(32700 + n)) }}, reports.Pass, ""},
		"acks between the seqs":       {ownClient{seq: func(n int64) int64 { return 3 * n }, ack: func(n int64) int64 { return 3*n - 1 }}, reports.Pass, ""},
		"late acks between the seqs":  {ownClient{seq: func(n int64) int64 { return 3 * n }, ack: func(n int64) int64 { return 3*n - 13 }}, reports.Fail, "input_ack"},
		"acks that wrap":              {ownClient{inputPeriod: 20 * ms, ack: func(n int64) int64 { return n % 256 }}, reports.Pass, ""},
		"late acks":                   {ownClient{ack: func(n int64) int64 { return max(0, n-4) }}, reports.Fail, "input_ack"},
		"acks that stop":              {ownClient{ack: func(n int64) int64 { return min(n, 100) }}, reports.Fail, "input_ack"},
		"acks of inputs that are due": {ownClient{ack: func(n int64) int64 { return n + 5 }}, reports.Fail, "never sent"},
	} {
		t.Run(name, func(t *testing.T) { execTrial{main: c.client.play}.gives(t, c.verdict, c.says) })
	}
}

// A server drops a client that has hung, and cannot let in one that hangs before it has asked.
func TestAHungClientsDropOrFailedJoinIsNotTheServers(t *testing.T) {
	for _, frames := range []string{"frame", ""} {
		execTrial{scenario: bots(4, 20*time.Second), main: func(p *pipeproc.Process) int {
			ownClient{playFor: 2 * time.Second, noFrames: frames == ""}.play(p)
			p.Sleep(8 * time.Second)
			p.Report("%s\n%d refused timed out", frames, p.First)
			return 0
		}}.gives(t, reports.Invalid, "timed out")
	}
	execTrial{main: func(p *pipeproc.Process) int {
		p.Report("frame")
		p.Sleep(time.Hour)
		return 0
	}}.gives(t, reports.Invalid, "frame")
}

func TestAClientThatIsTooBusyToGetInDoesNotFailTheServer(t *testing.T) {
	for frame, want := range map[time.Duration]reports.Verdict{
		100 * time.Millisecond: reports.Fail, 300 * time.Millisecond: reports.Invalid, 2 * time.Second: reports.Invalid,
	} {
		for _, waits := range []bool{false, true} {
			execTrial{main: func(p *pipeproc.Process) int {
				if p.Report("frame"); waits {
					p.Report("%d waiting", p.First)
				}
				for p.Sleep(frame) {
					p.Report("frame")
				}
				return 0
			}}.gives(t, want)
		}
	}
}

func TestAnEndlessWaitIsTheServersOnlyIfFramesGoOn(t *testing.T) {
	execTrial{main: func(p *pipeproc.Process) int {
		p.Report("%d waiting", p.First)
		return idle(p)
	}}.gives(t, reports.Fail)
	execTrial{main: func(p *pipeproc.Process) int {
		p.Report("%d waiting", p.First)
		p.Sleep(time.Hour)
		return 0
	}}.gives(t, reports.Invalid, `"frame"`)
}

func TestAClientThatHangsBetweenRoundsForGoodIsNoPass(t *testing.T) {
	execTrial{main: then("N waiting", func(p *pipeproc.Process) int {
		p.Sleep(time.Hour)
		return 0
	})}.gives(t, reports.Invalid, "unknown.max", "a client hung")
}

func TestALongFrameBeforePlayIsNoMatter(t *testing.T) {
	execTrial{main: func(p *pipeproc.Process) int {
		p.Report("frame\n%d waiting", p.First)
		p.Sleep(3 * time.Second) // it loads the level
		return ownClient{}.play(p)
	}}.gives(t, reports.Pass)
}
