package oracle

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-json"

	"github.com/mrbaot/mrbaot/internal/base/diag"
	"github.com/mrbaot/mrbaot/internal/front/program"
	"github.com/mrbaot/mrbaot/oracle/infer"
	"github.com/mrbaot/mrbaot/oracle/internal/jsonfile"
	"github.com/mrbaot/mrbaot/oracle/rbs"
	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/sites"
	"github.com/mrbaot/mrbaot/oracle/spinel"
	"github.com/mrbaot/mrbaot/oracle/types"
)

const regenerate = "write it again with `mrbaot types`"

// Join says how many of a gem's typed places a types file covers.
type Join struct {
	Spinel        bool // the file is Spinel's
	Joined, Sites int
}

func (j Join) String() string {
	return fmt.Sprintf("%d of %d calls, reads and parameters (%d%%)", j.Joined, j.Sites, 100*j.Joined/max(j.Sites, 1))
}

// Join reports how well the file that the table was read from fits the gem. It is nil if there was no file.
func (t *Table) Join() *Join { return t.join }

// header is what tells the formats apart.
type header struct {
	Format  string          `json:"format"`
	Version int             `json:"version"`
	Types   json.RawMessage `json:"types"`
}

// ReadJSON reads what WriteJSON or Spinel wrote. The name is for messages.
// Our own records replace what inference says; Spinel's fill in what it would guess or leave unknown.
func ReadJSON(name string, data []byte, p *program.Program, lib *program.Library, in Inputs) (*Table, error) {
	t, err := newTable(p, lib, in)
	if err != nil {
		return nil, err
	}
	head, err := jsonfile.Decode[header](name, data)
	switch {
	case err != nil:
	case head.Format == "" && head.Types != nil:
		err = t.readSpinel(name, data)
	case head.Format != formatName || head.Version < 1:
		err = badTypes("types_format", name, "this JSON is neither mrbaot's types nor Spinel's", "name a file from `mrbaot types` or `spinel --emit-types`")
	case head.Version > formatVersion:
		cause := fmt.Sprintf("the file has format version %d, and this mrbaot reads up to version %d", head.Version, formatVersion)
		err = badTypes("types_version", name, cause, "upgrade mrbaot, or "+regenerate)
	default:
		err = t.readOwn(name, data)
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Table) readSpinel(name string, data []byte) error {
	hints, err := spinel.Join(name, data, t.env, t.sources, t.sites)
	if err != nil {
		return err
	}
	t.infer(infer.Hints{Claims: hints, Source: types.FromSpinel})
	t.join = &Join{Spinel: true, Joined: len(hints), Sites: len(t.sites)}
	return nil
}

func (t *Table) readOwn(name string, data []byte) error {
	doc, err := jsonfile.Decode[document](name, data)
	if err != nil {
		return err
	}
	if err := t.checkSources(name, doc.Sources); err != nil {
		return err
	}
	unread := make(map[sites.Label]sites.Key, len(t.sites))
	for _, site := range t.sites {
		unread[site.Label] = site.Key
	}
	t.infer(infer.Hints{})
	facts, hints := map[sites.Key]types.Fact{}, infer.Hints{Claims: map[sites.Key]types.Claim{}, Source: types.FromFile}
	files := t.sourceNames()
	for _, r := range doc.Types {
		label := sites.Label{File: r.File, Line: r.Line, Method: r.Method, Kind: r.Kind, Name: r.Name, Ordinal: r.Ordinal}
		if _, found := unread[label]; !found && sigs.MatchPath(files, r.File) >= 0 {
			label.File = files[sigs.MatchPath(files, r.File)]
		}
		key, found := unread[label]
		fact, err := t.factOf(r, t.facts[key].Claim)
		if fault, isFault := errors.AsType[*diag.Error](err); isFault {
			cause := fmt.Sprintf("the record for %s %q at %s:%d has the type %q: %s", r.Kind, r.Name, r.File, r.Line, r.RBS, fault.Cause)
			return badTypes("types_record", name, cause, `write an RBS type, such as "Integer", "String?" or "untyped"`)
		}
		if found && spinel.IsTag(r.Tag) {
			facts[key], hints.Claims[key] = fact, t.checkable(fact.Claim)
			delete(unread, label)
		}
	}
	if len(unread) > 0 {
		t.infer(hints) // so that what the file leaves out follows from what it says
	}
	for key, fact := range facts {
		t.set(key, fact)
	}
	t.join = &Join{Joined: len(t.sites) - len(unread), Sites: len(t.sites)}
	return nil
}

// factOf reads a record, which spells its type twice. Where the two disagree, one was edited:
// the tag if the RBS is what inference says anyway, and otherwise the RBS.
func (t *Table) factOf(r record, inferred types.Claim) (types.Fact, error) {
	tagged := types.Fact{Claim: spinel.ClaimOfTag(t.env, r.Tag, r.Nullable), Source: types.FromFile}
	if r.RBS == "" {
		return tagged, nil
	}
	parsed, err := rbs.ParseType(diag.Position{}, r.RBS)
	if err != nil {
		return types.Fact{}, err
	}
	claim := t.env.Claim(parsed)
	switch tag, nullable := spinel.Tag(t.checkable(claim)); {
	case r.Tag == "" || (tag == r.Tag && nullable == r.Nullable):
		return types.Fact{Claim: claim, Source: cmp.Or(r.Source, types.FromFile)}, nil
	case r.RBS == inferred.String():
		return tagged, nil
	}
	return types.Fact{Claim: claim, Source: types.FromFile}, nil
}

func (t *Table) sourceNames() (names []string) {
	for _, source := range t.sources {
		names = append(names, source.Name)
	}
	return names
}

func (t *Table) checkSources(name string, recorded []sourceRecord) error {
	if len(recorded) == 0 || len(t.sources) == 0 {
		return nil
	}
	var names []string
	for _, source := range recorded {
		names = append(names, source.File)
	}
	for _, source := range t.sources {
		if !slices.ContainsFunc(recorded, func(r sourceRecord) bool { return r.SHA256 == fingerprint(source) }) {
			cause := fmt.Sprintf("these types were made for another version of %s", source.Name)
			if sigs.MatchPath(names, source.Name) < 0 {
				cause = fmt.Sprintf("these types were made for %s, not for %s", strings.Join(names, ", "), source.Name)
			}
			return badTypes("types_stale", name, cause, regenerate)
		}
	}
	return nil
}

func badTypes(id, name, cause, fix string) *diag.Error {
	return &diag.Error{ID: id, At: diag.Position{File: name}, Cause: cause, Fix: fix}
}
