//go:build race

package judge_test

// The race detector makes a seed ten times dearer, and needs only a few to see each goroutine at work.
func init() { *seeds = 20 }
