// Package examples holds scripts to start from, and the declarations of what a script can use.
package examples

import _ "embed" // for Types

// Types is arena.d.ts, which "arena client --types" prints.
//
//go:embed arena.d.ts
var Types string
