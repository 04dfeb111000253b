package botclient_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/arena/arena/botclient"
	"github.com/arena/arena/internal/testkit/faultserver"
	"github.com/arena/arena/scenarios"
)

func TestWorkersGetTheBundleItsDataAndEnv(t *testing.T) {
	const source = `import rows from "./accounts.csv";
		import schema from "./game.proto";
		import { last } from "./limits.json";
		const Login = schema.type("Login");
		export function onStop(bot: Bot) {
			const { user } = Login.decode(Login.encode({ user: rows[last].user }));
			if (bot.index === 1) bot.fail(user + " has the key " + bot.env.KEY);
		}`
	var accounts strings.Builder // larger than a NATS message
	accounts.WriteString("user,password\n")
	for i := range 100_000 {
		fmt.Fprintf(&accounts, "user%d,password%[1]d\n", i)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{
		"accounts.csv": accounts.String(), "limits.json": `{"last": 99999}`,
		"game.proto": `syntax = "proto3"; message Login { string user = 1; }`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	group := scenarios.Group{Count: 2, Script: filepath.Join(dir, "bot.ts"), Source: source}
	withFleet(t, 2, faultserver.Config{}, func(f *fleet) {
		options := botclient.Options{Workers: 2, NATS: f.nats.Connect(), Env: map[string]string{"KEY": "sesame"}}
		report, err := botclient.Run(f.t.Context(), scenarios.Scenario{Duration: time.Second, Groups: []scenarios.Group{group}}, options)
		if err != nil {
			f.t.Fatal(err)
		}
		if len(report.Errors) != 1 || report.Errors[0].Cause != "user99999 has the key [env.KEY]" {
			f.t.Errorf("got %+v", report.Errors)
		}
	})
}
