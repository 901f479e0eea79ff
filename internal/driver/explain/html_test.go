package explain

import (
	"fmt"
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func render(t *testing.T, in Input) string {
	t.Helper()
	text, err := New(in).HTML()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestLineCosts(t *testing.T) {
	costs := func(in Input) (all []string) {
		for _, l := range New(in).page().Files[0].Lines {
			if l.Cost != costNative && l.Cost != "" {
				all = append(all, fmt.Sprintf("%d %s %d", l.Number, l.Cost, l.Taken))
			}
		}
		return all
	}
	want := []string{"7 exit 0", "10 allocates 0", "12 bytecode 0", "13 bytecode 0", "14 bytecode 0"}
	if diff := cmp.Diff(want, costs(cart())); diff != "" {
		t.Errorf("without counts:\n%s", diff)
	}
	want = []string{"4 exit 1500", "7 exit 1", "10 allocates 0", "12 bytecode 0", "13 exit 2", "14 bytecode 0"}
	if diff := cmp.Diff(want, costs(countedCart())); diff != "" {
		t.Errorf("with counts:\n%s", diff)
	}
}

func TestSplitFunctions(t *testing.T) {
	want := cartC[strings.Index(cartC, "/* Cart#total") : strings.Index(cartC, "\n}\n")+2]
	if diff := cmp.Diff(map[string]string{"rb_Cart__total": want}, splitFunctions([]byte(cartC))); diff != "" {
		t.Error(diff)
	}
}

const markup = `</template></script><b>"'&amp;<!--`

// markedUp has markup in every text that comes from a gem.
func markedUp() Input {
	in := countedCart()
	source := strings.Replace(cartSource, "sum = 0", "sum = 0 # "+markup+"\xff\x00\r.", 1)
	in.Sources[0].Text = []byte("\ufeff" + strings.ReplaceAll(source, "\n", "\r\n"))
	in.Sources = append(in.Sources, in.Sources[0])
	in.Sources[1].Name = markup
	in.C = []byte(strings.Replace(cartC, "S->laps", markup, 1))
	in.Manifest.Gem, in.Stats.Unmet = markup, []string{markup}
	log := &in.Manifest.Methods[2]
	log.Name, log.Detail, log.Notes[1].Detail = markup+"\xfe", markup, markup
	return in
}

// checkStaysText takes the page as written, or as a browser holds it.
func checkStaysText(t *testing.T, page string) {
	t.Helper()
	var got []string
	for _, match := range regexp.MustCompile(`id="f1-[13]"[^>]*><code>([^<]*)</code>`).FindAllStringSubmatch(page, -1) {
		got = append(got, html.UnescapeString(match[1]))
	}
	if diff := cmp.Diff([]string{"class Cart", "    sum = 0 # " + markup + "\ufffd␀␍."}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMarkupStaysText(t *testing.T) {
	page := render(t, markedUp())
	checkStaysText(t, page)
	if !utf8.ValidString(page) {
		t.Error("the page is not UTF-8")
	}
	for text, want := range map[string]int{"<b>": 0, "<!--": 0, "</script>": 1, "://": 0} {
		if got := strings.Count(page, text); got != want {
			t.Errorf("%s occurs %d times, want %d", text, got, want)
		}
	}
}
