package reports

import (
	"fmt"

	"github.com/arena/arena/internal/text/display"
	"github.com/arena/arena/internal/text/page"
)

// share is 0 if all of the play is known.
func (u *Unknown) share() float64 {
	if u == nil {
		return 0
	}
	return u.Share
}

// isNotable reports whether there was enough unknown time to mention with the verdict. Most runs have a little.
func (u *Unknown) isNotable() bool { return u.share() >= 0.01 }

// sentence is empty if all of the play is known.
func (u *Unknown) sentence() string {
	if u == nil {
		return ""
	}
	text := fmt.Sprintf("arena cannot tell what the server did in %s of the playing time, mostly because %s.",
		wordUnknown(u.Share), u.Reason)
	if u.LongestMs > 0 { // or else its stalls all began before play did
		text += fmt.Sprintf(" The longest stretch lasted %s, and began %s into the run.", display.Ms(u.LongestMs), display.MomentS(u.AtS))
	}
	return text + " The verdict takes this into account."
}

func wordUnknown(share float64) string {
	if 0 < share && share < 0.0001 {
		return "under 0.01%"
	}
	return percent(share)
}

// unknownBands shades the longest stretch of unknown time, if two states or more were due in it.
func (r *Report) unknownBands() []page.Band {
	u := r.Unknown
	if u == nil || u.LongestMs*r.Run.StateRate < 2*1000 {
		return nil
	}
	return []page.Band{{Label: "unknown", From: page.Value(u.AtS), To: page.Value(u.AtS + u.LongestMs/1000), Tone: page.Unsure}}
}

// compareUnknown shows how much of each run its figures do not vouch for. That is arena's doing or its link's, so it is not judged.
func (c *Comparison) compareUnknown() {
	if before, after := c.before.Unknown, c.after.Unknown; before != nil || after != nil {
		c.add("unknown time", wordUnknown(before.share()), wordUnknown(after.share()))
	}
}
