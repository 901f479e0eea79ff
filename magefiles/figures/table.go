// Package figures keeps measured figures in the tables of the docs, and draws the chart from those tables.
package figures

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
)

// meanLabel names the row that Save works out from those above it.
const meanLabel = "geometric mean"

// Place finds a table: the first one after a heading of a Markdown page.
type Place struct{ Page, Heading string }

// Table is a Markdown table whose first column holds the labels of its rows.
type Table struct {
	Place
	columns       []string
	rows          [][]string
	before, after []string // the page's other lines
}

// Read reads the table at a place.
func Read(at Place) (*Table, error) {
	text, err := os.ReadFile(at.Page)
	if err != nil {
		return nil, err
	}
	lines := strings.Split(string(text), "\n")
	isHeading := func(line string) bool { return strings.HasPrefix(line, "##") }
	isRow := func(line string) bool { return strings.HasPrefix(line, "|") }
	start := 1 + slices.IndexFunc(lines, func(line string) bool { return isHeading(line) && strings.TrimLeft(line, "# ") == at.Heading })
	for start > 0 && start < len(lines) && !isRow(lines[start]) && !isHeading(lines[start]) {
		start++
	}
	end := start
	for end < len(lines) && isRow(lines[end]) {
		end++
	}
	if start == 0 || end-start < 2 {
		return nil, fmt.Errorf("%s has no table under a heading %q", at.Page, at.Heading)
	}
	t := &Table{Place: at, columns: cells(lines[start]), before: lines[:start], after: lines[end:]}
	for _, line := range lines[start+2 : end] {
		t.rows = append(t.rows, cells(line))
	}
	return t, nil
}

func cells(line string) (all []string) {
	for cell := range strings.SplitSeq(strings.TrimSuffix(strings.TrimSpace(line)[1:], "|"), "|") {
		all = append(all, strings.TrimSpace(cell))
	}
	return all
}

func (t *Table) rowIndex(label string) int {
	return slices.IndexFunc(t.rows, func(row []string) bool {
		afterOwner := row[0][strings.LastIndex(row[0], "/")+1:] // a gem is labelled OWNER/NAME
		return strings.EqualFold(row[0], label) || afterOwner == label
	})
}

// Set fills a cell, and adds its row or column if need be. All other cells stay, so a partial run loses nothing.
func (t *Table) Set(label, column, text string) {
	if !slices.Contains(t.columns, column) {
		t.columns = append(t.columns, column)
	}
	row := t.rowIndex(label)
	if row < 0 {
		row = t.rowIndex(meanLabel)
		if row < 0 {
			row = len(t.rows)
		}
		t.rows = slices.Insert(t.rows, row, []string{label})
	}
	for len(t.rows[row]) < len(t.columns) {
		t.rows[row] = append(t.rows[row], "")
	}
	t.rows[row][slices.Index(t.columns, column)] = text
}

// gain reads what Gain wrote. It is zero for any other cell.
func (t *Table) gain(row []string, column string) float64 {
	i := slices.Index(t.columns, column)
	if i < 0 || i >= len(row) || !strings.HasSuffix(row[i], "x") {
		return 0
	}
	ratio, _ := strconv.ParseFloat(strings.TrimSuffix(row[i], "x"), 64)
	return ratio
}

// updateMeans leaves a column's mean empty unless every row has a gain.
func (t *Table) updateMeans() {
	last := t.rowIndex(meanLabel)
	if last <= 0 {
		return
	}
	for _, column := range t.columns[1:] {
		product, text := 1.0, ""
		for _, row := range t.rows[:last] {
			product *= t.gain(row, column)
		}
		if product > 0 {
			text = Gain(math.Pow(product, 1/float64(last)))
		}
		t.Set(meanLabel, column, text)
	}
}

// Save writes the page with the table as it now is.
func (t *Table) Save() error {
	t.updateMeans()
	format := func(row []string) string {
		line := "|"
		for _, cell := range slices.Concat(row, make([]string, max(len(t.columns)-len(row), 0))) {
			line += strings.TrimRight(" "+cell, " ") + " |"
		}
		return line
	}
	lines := []string{format(t.columns), strings.Repeat("|---", len(t.columns)) + "|"}
	for _, row := range t.rows {
		lines = append(lines, format(row))
	}
	return os.WriteFile(t.Page, []byte(strings.Join(slices.Concat(t.before, lines, t.after), "\n")), 0o666)
}
