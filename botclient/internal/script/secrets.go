package script

import (
	"net/url"
	"strings"

	"github.com/dop251/goja"

	"github.com/arena/arena/internal/text/secret"
)

// secretsOf returns the mask for a bot's text. b is nil at the script's top level.
func (rt *Runtime) secretsOf(b *bot) secret.Mask {
	if b == nil {
		return rt.secrets
	}
	return b.session.Secrets
}

// hide masks a script's text: what it logs, throws or gives as a reason. That often repeats
// the error which arena has just thrown at it, whose words are arena's and whose quotes are masked already.
func (rt *Runtime) hide(b *bot, text string) string {
	mask := rt.secretsOf(b)
	if before, after, found := strings.Cut(text, rt.lastThrown); found && rt.lastThrown != "" {
		return mask.Hide(before) + rt.lastThrown + mask.Hide(after)
	}
	return mask.Hide(text)
}

// ownError makes the TypeError for an error that arena has worded.
func (rt *Runtime) ownError(text string) *goja.Object {
	rt.lastThrown = text
	return rt.vm.NewTypeError("%s", text)
}

// shown words a URL for a trace. Without a trace it spares the work.
func (b *bot) shown(u *url.URL) string {
	if !b.runtime.output.tracing() {
		return ""
	}
	return b.session.Secrets.Hide(secret.Redacted(u.String()))
}
