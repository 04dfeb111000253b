package table_test

import (
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/dop251/goja"

	"github.com/arena/arena/botclient/internal/script/lazy"
	"github.com/arena/arena/botclient/internal/script/table"
	"github.com/arena/arena/internal/text/secret"
)

func evaluate(t *testing.T, rows *table.Table, expression string) string {
	t.Helper()
	b := lazy.NewBuilder(goja.New())
	_ = b.VM.Set("rows", rows.Rows(b, b.ObjectPrototype, secret.Mask{}))
	result, err := b.VM.RunString(expression)
	if err != nil {
		t.Fatal(err)
	}
	return result.String()
}

func read(t *testing.T, text string) string {
	t.Helper()
	rows, err := table.Parse("a.csv", text)
	if err != nil {
		return err.Error()
	}
	return evaluate(t, rows, "JSON.stringify(rows)")
}

func TestAFileAsItIsSavedGivesTheRowsOfACleanOne(t *testing.T) {
	const want = `[{"user":"zoë","password":"a,b;\"c\"\n007 "},{"user":"bo","password":""}]`
	const cell = "\"a,b;\"\"c\"\"\n007 \""
	clean := "user,password\nzoë," + cell + "\nbo,\n"
	for name, text := range map[string]string{
		"clean":               clean,
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                  strings.ReplaceAll(clean, "\n", "\r"),
		"semicolons":          "user;password\nzoë;" + cell + "\nbo;",
		"tabs":                "user\tpassword\nzoë\t" + cell + "\nbo\t\n",
		"sep":                 "sep=:\r\nuser:password\nzoë:" + cell + "\nbo:\n",
		"sep saved again":     "\"sep=;\";\nuser;password\nzoë;" + cell + "\nbo;\n",
		"empty rows":          "\n;\n  \nuser;password\n;\nzoë;" + cell + "\n\nbo;\n;\n;\n",
		"empty columns":       ",user,password,,\n,zoë," + cell + ",,\n,bo,,,\n",
		"a short row":         "user,password\nzoë," + cell + "\nbo\n",
		"all quoted":          "\"user\",\"password\"\n\"zoë\"," + cell + "\n\"bo\",\"\"\n",
		"spaces after commas": " user , password\u00a0\nzoë, " + cell + "\nbo, \n",
	} {
		if got := read(t, text); got != want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestOtherFiles(t *testing.T) {
	for text, want := range map[string]string{
		"token\na,b\nc;d\n":           `[{"token":"a,b"},{"token":"c;d"}]`,
		"name, first;pin\nx, y;1,5\n": `[{"name, first":"x, y","pin":"1,5"}]`,
		"\"a;b;c\",d\n1, 2\n":         `[{"a;b;c":"1","d":" 2"}]`,
		"__proto__,b\n1,2\n":          `[{"__proto__":"1","b":"2"}]`,

		"\n,\n":                     "a.csv is empty",
		"a,b\nzo\xeb,1\n":           `save it as "CSV UTF-8"`,
		"sep=,\na,b\n1,hunter,2\n":  "a.csv:3: column 3 has a value but no name",
		"Accounts,\na,b\n1,2\n":     "a.csv:2: column 2 has a value but no name",
		"Accounts\n\na,b\n1,2\n":    "a.csv:1: this looks like a title",
		"a,b\n,\n":                  "a.csv has only one row",
		"a,b,a\n":                   "a.csv:1: columns 1 and 3 have the same name",
		"a,b\n1,\"hunter\n2,3\n4,5": "a.csv:2: a quote is out of place",
	} {
		if got := read(t, text); !strings.Contains(got, want) || strings.Contains(got, "hunter") {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func TestARuntimeBuildsOnlyTheRowsThatItReads(t *testing.T) {
	var text strings.Builder
	text.WriteString("user,password\n")
	for i := range 100_000 {
		fmt.Fprintf(&text, "user%d,password%[1]d\n", i)
	}
	rows, err := table.Parse("a.csv", text.String())
	if err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := evaluate(t, rows, "[Array.isArray(rows), rows.length, rows[99999].user, rows[5] === rows[5], rows.slice(7, 9)[1].password]")
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; got != "true,100000,user99999,true,password8" || used > 300_000 {
		t.Errorf("got %s with %d bytes", got, used)
	}
}

// A file is either refused with its name, or gives whole rows that do not depend on its line ends.
func FuzzCSV(f *testing.F) {
	f.Add("sep=;\nuser;password\nzoë;\"a;\"\"b\n\"\nbo\n")
	f.Add(",user, pin,\n\n,bo, 1,\n")
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(text, "\r", "")
		rows, err := table.Parse("a.csv", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "a.csv") {
				t.Fatalf("an error without its file: %v", err)
			}
			return
		}
		if len(rows.Ends)%len(rows.Header) != 0 || int(rows.Ends[len(rows.Ends)-1]) != len(rows.Cells) {
			t.Fatalf("the rows are not whole: %+v", rows)
		}
		if saved, err := table.Parse("a.csv", strings.ReplaceAll(text, "\n", "\r\n")); !reflect.DeepEqual(saved, rows) {
			t.Fatalf("with CRLF: got %+v and %v, want %+v", saved, err, rows)
		}
	})
}
