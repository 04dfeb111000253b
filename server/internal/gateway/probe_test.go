package gateway

import (
	"slices"
	"testing"
)

type fixedWindow int

func (w fixedWindow) Window() (size, unit int) { return int(w), 1024 }

func TestPaddingDoublesOnlyWhileTheWindowShrinks(t *testing.T) {
	var p probe
	var sizes []int
	for _, window := range []fixedWindow{65536, 65536, 65536, 64512, 62464, 65536, 1024, 0, 0} {
		sizes = append(sizes, max(0, len(p.step(nil, p.due, window))-3))
	}
	if want := []int{1024, 0, 1024, 2048, 4096, 0, 1024, 2048, 4096}; !slices.Equal(sizes, want) {
		t.Errorf("got %v, want %v", sizes, want)
	}
}
