//go:build !linux

package watch

import (
	"context"

	"github.com/shirou/gopsutil/v4/process"
)

// residentOf cannot tell which part is mapped.
func residentOf(ctx context.Context, p *process.Process) (resident, error) {
	info, err := p.MemoryInfoWithContext(ctx)
	if err != nil {
		return resident{}, err
	}
	return resident{all: float64(info.RSS)}, nil
}
