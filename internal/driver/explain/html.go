package explain

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"strings"
	"sync"

	"github.com/mrbaot/mrbaot/internal/driver/profile"
)

var (
	//go:embed page/page.html
	pageTemplate string
	//go:embed page/page.css
	pageStyle string
	//go:embed page/page.js
	pageScript string
)

var parsedTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Funcs(template.FuncMap{
		"style":   func() template.CSS { return template.CSS(pageStyle) },
		"script":  func() template.JS { return template.JS(pageScript) },
		"policy":  policy,
		"grouped": grouped,
		"percent": profile.Percent,
		"times":   times,
		"spans":   spans,
	}).Parse(pageTemplate))
})

// policy lets the page use its own style and script, and nothing else.
func policy() string {
	hash := func(text string) string {
		sum := sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n"))) // as the browser reads it
		return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	}
	return "default-src 'none'; style-src " + hash(pageStyle) + "; script-src " + hash(pageScript)
}

type span struct {
	Text   string
	IsCode bool
}

// spans splits a sentence at its backquotes.
func spans(text string) (all []span) {
	for i, part := range strings.Split(text, "`") {
		all = append(all, span{part, i%2 == 1})
	}
	return all
}

// HTML gives the report as one page that needs no other file. The same report always gives the same bytes.
func (r *Report) HTML() ([]byte, error) {
	var text bytes.Buffer
	if err := parsedTemplate().Execute(&text, r.page()); err != nil {
		return nil, err
	}
	// Names and details come from the source too, and it need not be UTF-8.
	return bytes.ToValidUTF8(text.Bytes(), []byte("\ufffd")), nil
}
