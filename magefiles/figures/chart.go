package figures

import (
	"fmt"
	"html"
	"path/filepath"
	"strings"
)

// The tables and columns that the chart shows.
var (
	LargePrograms = Place{"docs/performance.md", "Large programs"}
	PicoRubyGems  = Place{"docs/performance.md", "PicoRuby's gems"}
)

// The names of those tables' columns.
const (
	InInstructions = "in instructions"
	InTime         = "in time"
	YJIT           = "YJIT, in time"
	picorubyAOT    = "picoruby-aot"
)

// ChartFile is where the chart is kept.
const ChartFile = "docs/images/gains.svg"

// A panel sets a table's column of mrbaot's gains beside that of a peer.
type panel struct {
	table     Place
	title     string
	own, peer series
}

type series struct{ column, legend string }

var panels = []panel{
	{LargePrograms, "Programs: gain over mruby's bytecode", series{InTime, "mrbaot, in time"}, series{YJIT, "CRuby with YJIT, in time, warm"}},
	{PicoRubyGems, "PicoRuby's gems: gain over bytecode", series{InInstructions, "mrbaot, in instructions"}, series{picorubyAOT, "picoruby-aot, its published times on a board"}},
}

// Sizes in pixels, and colours.
const (
	panelWidth, labelWidth, longestBar = 430, 125, 250
	headHeight, rowHeight, barHeight   = 66, 28, 11
	ownColour, peerColour              = "#1f6feb", "#9aa4af"
)

// Chart draws the tables of the docs under root as SVG.
func Chart(root string) (string, error) {
	var body strings.Builder
	height := 0
	for i, p := range panels {
		table, err := Read(Place{filepath.Join(root, p.table.Page), p.table.Heading})
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&body, "<g transform=\"translate(%d)\">\n%s</g>\n", i*panelWidth, p.draw(table))
		height = max(height, headHeight+len(table.rows)*rowHeight)
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="11">
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, len(panels)*panelWidth, height, &body), nil
}

func (p panel) draw(table *Table) string {
	var svg strings.Builder
	bar := func(x, y int, width float64, colour, text string) {
		fmt.Fprintf(&svg, `<rect x="%d" y="%d" width="%.0f" height="%d" fill="%s"/>`, x, y, width, barHeight, colour)
		fmt.Fprintf(&svg, "<text x=\"%.0f\" y=\"%d\">%s</text>\n", float64(x)+width+4, y+barHeight-1, html.EscapeString(text))
	}
	fmt.Fprintf(&svg, "<text x=\"10\" y=\"18\" font-size=\"13\" font-weight=\"bold\">%s</text>\n", html.EscapeString(p.title))
	bar(10, 27, barHeight, ownColour, p.own.legend)
	bar(10, 42, barHeight, peerColour, p.peer.legend)

	most := 1.0
	for _, row := range table.rows {
		most = max(most, table.gain(row, p.own.column), table.gain(row, p.peer.column))
	}
	for i, row := range table.rows {
		y := headHeight + i*rowHeight
		label := html.EscapeString(strings.ReplaceAll(row[0], "`", ""))
		fmt.Fprintf(&svg, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%s</text>\n", labelWidth-6, y+barHeight+4, label)
		if gain := table.gain(row, p.own.column); gain > 0 {
			bar(labelWidth, y, longestBar*gain/most, ownColour, Gain(gain))
		}
		if gain := table.gain(row, p.peer.column); gain > 0 {
			bar(labelWidth, y+barHeight+1, longestBar*gain/most, peerColour, Gain(gain))
		}
	}
	return svg.String()
}
