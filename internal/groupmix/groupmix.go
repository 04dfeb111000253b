// Package groupmix decides which of a scenario's groups each bot belongs to.
package groupmix

// Order returns the group of each of the first n bots. However many of them are
// playing, the groups stand in about the proportion of their weights: exactly so
// at the weights' sum. This is Adams's method, so every group gets a bot before any gets two.
func Order(weights []int, n int) []int {
	if len(weights) == 0 {
		return nil
	}
	order, dealt := make([]int, n), make([]int64, len(weights))
	for bot := range order {
		next := 0
		for group, weight := range weights {
			if dealt[group]*int64(weights[next]) < dealt[next]*int64(weight) {
				next = group
			}
		}
		order[bot] = next
		dealt[next]++
	}
	return order
}
