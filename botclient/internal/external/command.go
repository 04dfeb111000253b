package external

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/arena/arena/internal/net/dial"
	"github.com/arena/arena/internal/subprocess"
	"github.com/arena/arena/internal/text/secret"
)

// shellOperator matches a word that a shell would act on, such as | or 2>&1.
var shellOperator = regexp.MustCompile(`^(\d?[<>].*|[|&;]+)$`)

// Command is a group's command, split into words, with the server's address to fill in.
type Command struct {
	words            []string
	addr, host, port string
}

// ParseCommand splits a command as a shell would, and checks that addr has the parts that it asks for.
func ParseCommand(text, addr string) (Command, error) {
	words, err := shellquote.Split(text)
	switch {
	case err != nil:
		return Command{}, errors.New(`the command ends inside quotes, or with a \: close them, or remove it`)
	case len(words) == 0 || words[0] == "":
		return Command{}, errors.New("the command names no program: give one, as in './MyGame -batchmode -connect {addr}'")
	}
	unquoted := strings.Fields(text)
	for _, word := range words {
		if shellOperator.MatchString(word) && slices.Contains(unquoted, word) {
			return Command{}, fmt.Errorf("the command runs without a shell, so %.40q would only be an argument: "+
				"remove it, quote it, or put the command in a shell script", word)
		}
	}
	c := Command{words: words, addr: addr}
	c.host, c.port = splitAddr(addr)
	if strings.Contains(text, "{host}") && c.host == "" || strings.Contains(text, "{port}") && c.port == "" {
		return Command{}, fmt.Errorf("the command has {host} or {port}, and the address %.100q lacks it: write host:port, as in 127.0.0.1:7777",
			secret.Redacted(addr))
	}
	return c, nil
}

// splitAddr takes host:port or a URL of any scheme. A part that it cannot find is empty.
func splitAddr(addr string) (host, port string) {
	if !strings.Contains(addr, "://") {
		addr = "udp://" + addr
	}
	u, err := url.Parse(strings.TrimSpace(addr))
	if err != nil {
		return "", ""
	}
	return u.Hostname(), dial.Port(u)
}

// args fills in the placeholders of a process whose first bot is index. The words are
// already split, and what is filled in is not read again, so no value can become a second argument.
func (c Command) args(index int) []string {
	fill := strings.NewReplacer("{addr}", c.addr, "{host}", c.host, "{port}", c.port, "{index}", strconv.Itoa(index))
	args := make([]string, len(c.words))
	for i, word := range c.words {
		args[i] = fill.Replace(word)
	}
	return args
}

// Find checks that the program can be run, unless each process has another.
func (c Command) Find(system subprocess.System) error {
	if strings.Contains(c.words[0], "{index}") {
		return nil
	}
	program := c.words[0] // as typed, since the address may hold a secret
	err := system.Find(c.args(0)[0])
	if err == nil {
		return nil
	}
	remedy := `give its path from the current folder, as in ./MyGame, and quote a path that has a space or a \`
	if name, _, isSetting := strings.Cut(program, "="); isSetting {
		program, remedy = name+"=…", "no shell runs the command, so set a variable with --env"
	} else if errors.Is(err, fs.ErrPermission) {
		remedy = "make it executable with chmod +x, or put its interpreter first, as in 'node client.js'"
	}
	if inner, ok := errors.AsType[*exec.Error](err); ok {
		err = inner.Err
	}
	if inner, ok := errors.AsType[*fs.PathError](err); ok {
		err = inner.Err
	}
	return fmt.Errorf("cannot run %.200q (%w): %s", program, err, remedy)
}
