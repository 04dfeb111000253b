package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxColumns = 1000
	maxCells   = 16_000_000

	delimiters = ",;\t|"
	// noDelimiter is for a file of one column, where a spreadsheet leaves the other locales' delimiters unquoted.
	noDelimiter = '\x1f'
)

var (
	separatorLine = regexp.MustCompile(`^"?(?i:sep)=(.)"?[,;\t]*\n`)
	quotedCell    = regexp.MustCompile(`"[^"]*"`)
	lineEnds      = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// Parse reads the text of a CSV file. Its errors name file and line, and show no cell, which could be a password.
func Parse(file, text string) (*Table, error) {
	if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return nil, fmt.Errorf(`%s is neither UTF-8 nor marked as UTF-16: save it as "CSV UTF-8"`, file)
	}
	text = lineEnds.Replace(text)
	if hasTitle(text) {
		const remedy = `the first row must name the columns; if there is only one, begin the file with the line "sep=|"`
		return nil, fmt.Errorf("%s:1: this looks like a title: %s", file, remedy)
	}
	reader := newReader(text)
	var p parser
	p.cells.Grow(len(text))
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if bad, ok := errors.AsType[*csv.ParseError](err); ok {
			const remedy = "put a cell that holds a quote in quotes, and double each quote within it"
			return nil, fmt.Errorf("%s:%d: a quote is out of place or never closed: %s", file, bad.StartLine, remedy)
		}
		if err == nil {
			err = p.add(record)
		}
		if err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("%s:%d: %w", file, line, err)
		}
	}
	if p.columns == nil {
		return nil, fmt.Errorf("%s is empty: its first row must name the columns", file)
	}
	// Bots would log in with an undefined account, and the server would be blamed for refusing them.
	if len(p.ends) == 0 {
		return nil, fmt.Errorf("%s has only one row: the first must name the columns, and the values go beneath it", file)
	}
	return &Table{Header: slices.DeleteFunc(p.columns, isBlank), Cells: p.cells.String(), Ends: p.ends}, nil
}

func newReader(text string) *csv.Reader {
	var delimiter rune
	if match := separatorLine.FindStringSubmatch(text); match != nil && match[1] != `"` {
		delimiter, _ = utf8.DecodeRuneInString(match[1])
		text = text[len(match[0])-1:] // its line end stays, for the line numbers
	}
	header := append(firstRows(text), ",")[0] // an empty file may hold commas too
	if delimiter == 0 {
		delimiter = commonestDelimiter(header)
	}
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.ReuseRecord = delimiter, -1, true
	// Whoever types a space after each comma does so in the header too. Elsewhere a space may be part of a password.
	reader.TrimLeadingSpace = delimiter != '\t' && strings.Contains(header, string(delimiter)+" ")
	return reader
}

// firstRows returns the rows at the start of text that are not empty, with "x" for what is quoted.
func firstRows(text string) (rows []string) {
	const longestHeader = 64 << 10
	for line := range strings.Lines(quotedCell.ReplaceAllString(text[:min(len(text), longestHeader)], "x")) {
		if !isBlank(strings.Trim(line, delimiters+" \n")) {
			rows = append(rows, line)
		}
	}
	return rows
}

// hasTitle reports whether the first row has one cell, and most of the others have several with the same delimiter.
func hasTitle(text string) bool {
	rows := firstRows(text)
	if len(rows) < 3 || separatorLine.MatchString(text) || commonestDelimiter(rows[0]) != noDelimiter {
		return false
	}
	return slices.ContainsFunc([]rune(delimiters), func(delimiter rune) bool {
		split := 0
		for _, row := range rows {
			if strings.ContainsRune(row, delimiter) {
				split++
			}
		}
		return 2*split >= len(rows)
	})
}

func commonestDelimiter(header string) rune {
	best, most := noDelimiter, 0
	for _, delimiter := range delimiters {
		// Excel leaves a comma unquoted where it is not the delimiter, so the others win a tie.
		if count := strings.Count(header, string(delimiter)); count > 0 && count >= most {
			best, most = delimiter, count
		}
	}
	return best
}

func isBlank(cell string) bool { return strings.TrimSpace(cell) == "" }

func hasText(cell string) bool { return !isBlank(cell) }

type parser struct {
	columns []string // "" for one without a name, which must be empty
	cells   strings.Builder
	ends    []uint32
}

func (p *parser) add(record []string) error {
	switch {
	case !slices.ContainsFunc(record, hasText):
		return nil
	case p.columns == nil:
		return p.setHeader(record)
	case len(p.ends) > maxCells:
		return fmt.Errorf("the file is over the limit of %d million cells", maxCells/1_000_000)
	}
	for i, cell := range record {
		if hasText(cell) && (i >= len(p.columns) || p.columns[i] == "") {
			const remedy = "the first row must name every column, and a cell that holds the delimiter needs quotes"
			return fmt.Errorf("column %d has a value but no name: %s", i+1, remedy)
		}
	}
	for i, name := range p.columns {
		if name == "" {
			continue
		}
		// Excel leaves out the empty cells at the end of some rows.
		if i < len(record) {
			p.cells.WriteString(record[i])
		}
		p.ends = append(p.ends, uint32(p.cells.Len()))
	}
	return nil
}

func (p *parser) setHeader(record []string) error {
	for isBlank(record[len(record)-1]) {
		record = record[:len(record)-1]
	}
	if len(record) > maxColumns {
		return fmt.Errorf("the file is over the limit of %d columns", maxColumns)
	}
	for i, cell := range record {
		name := strings.TrimSpace(cell)
		if twin := slices.Index(p.columns, name); twin >= 0 && name != "" {
			return fmt.Errorf("columns %d and %d have the same name: the first row must give each its own", twin+1, i+1)
		}
		p.columns = append(p.columns, name)
	}
	return nil
}
