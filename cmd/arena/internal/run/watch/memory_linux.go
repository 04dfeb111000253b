package watch

import (
	"context"

	"github.com/shirou/gopsutil/v4/process"
)

// residentOf reads both figures from /proc/PID/statm. The proportional size in smaps would walk the server's page tables each second,
// and would grow in a healthy forked server, as its workers write to pages that they had shared.
func residentOf(ctx context.Context, p *process.Process) (resident, error) {
	info, err := p.MemoryInfoExWithContext(ctx)
	if err != nil {
		return resident{}, err
	}
	return resident{all: float64(info.RSS), mapped: float64(info.Shared)}, nil
}
