package generate

import (
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// The notation is described in grammar/README.md.
//
//go:embed grammar/*.txt
var grammarFiles embed.FS

// rule lists the ways to write one kind of expression, statement or definition.
type rule struct {
	name        string
	section     string // where its definitions go
	simplest    string // what a shrinker may put in its place
	canSimplify bool
	productions []production
}

type production struct {
	topic     int // the number of its file
	weight    int
	isLeaf    bool // it may be used when the program is large enough
	ruby, rbs []piece
}

// piece is literal text, or a hole: <label=verb:name>.
type piece struct {
	text              string
	label, verb, name string
}

var (
	headerLine     = regexp.MustCompile(`^== (\w+)(?: in (\w+))?( =(.*))?$`)
	productionLine = regexp.MustCompile(`^ *(\d+)(\.?)(?: +(.*?))?(?: :: (.*))?$`)
	hole           = regexp.MustCompile(`<(?:(\w+)=)?(?:([a-z]+):|([-+?]))?([a-z]\w*)>`)
)

var grammar = sync.OnceValue(func() map[string]*rule {
	rules := map[string]*rule{}
	paths, _ := fs.Glob(grammarFiles, "grammar/*.txt") // the pattern is valid
	for topic, path := range paths {
		text, _ := grammarFiles.ReadFile(path)
		if err := parseRules(string(text), topic, rules); err != nil {
			panic(fmt.Sprintf("%s: %v", path, err))
		}
	}
	return rules
})

// parseRules adds to the rules, so that each file can give a rule the productions of its own topic.
func parseRules(text string, topic int, rules map[string]*rule) error {
	var current *rule
	for line := range strings.SplitSeq(strings.ReplaceAll(text, "\n     ; ", " ; "), "\n") {
		if m := headerLine.FindStringSubmatch(line); m != nil {
			if rules[m[1]] == nil {
				rules[m[1]] = &rule{name: m[1], section: m[2]}
			}
			current = rules[m[1]]
			if m[3] != "" {
				current.simplest, current.canSimplify = strings.TrimSpace(m[4]), true
			}
		} else if m := productionLine.FindStringSubmatch(line); m != nil && current != nil {
			weight, _ := strconv.Atoi(m[1])
			current.productions = append(current.productions, production{topic, weight, m[2] != "", parsePieces(m[3]), parsePieces(m[4])})
		} else if line != "" && !strings.HasPrefix(line, "#") {
			return fmt.Errorf("neither a header nor a production: %s", line)
		}
	}
	return nil
}

func parsePieces(text string) (pieces []piece) {
	text = strings.ReplaceAll(text, " ; ", "\n")
	for text != "" {
		at := hole.FindStringIndex(text)
		if at == nil {
			return append(pieces, piece{text: text})
		}
		if at[0] > 0 {
			pieces = append(pieces, piece{text: text[:at[0]]})
		}
		m := hole.FindStringSubmatch(text)
		pieces = append(pieces, piece{label: m[1], verb: m[2] + m[3], name: m[4]})
		text = text[at[1]:]
	}
	return pieces
}
