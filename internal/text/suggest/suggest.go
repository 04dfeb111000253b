// Package suggest words the remedy for a mistyped name.
package suggest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Among names the choice that is nearest to typed or, if none is near, all of them.
func Among(typed string, choices []string) string {
	typed = strings.ToLower(fmt.Sprintf("%.64s", typed))
	distance := func(choice string) int { return levenshtein.ComputeDistance(typed, choice) }
	nearest := slices.MinFunc(choices, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
	if distance(nearest) <= 1+len(nearest)/4 {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	return "use one of " + strings.Join(choices, ", ")
}
