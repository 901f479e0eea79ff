package spinel

import (
	"strings"

	"github.com/mrbaot/mrbaot/oracle/sigs"
	"github.com/mrbaot/mrbaot/oracle/types"
)

// tags has the tag that we write for each kind.
var tags = map[types.Kind]string{
	types.Nil: "nil", types.Bool: "bool", types.True: "bool", types.False: "bool", types.Integer: "int", types.Float: "float",
	types.Symbol: "symbol", types.String: "string", types.Array: "poly_array", types.Hash: "poly_poly_hash",
	types.Range: "range", types.Proc: "proc", types.Object: "object",
}

// Tag gives a claim in Spinel's words: a tag, and whether nil comes too.
func Tag(claim types.Claim) (tag string, nullable bool) {
	kinds := claim.Kinds
	if kinds != types.Nil {
		kinds &^= types.Nil
	}
	tag = tags[kinds]
	switch {
	case tag == "" || len(claim.Classes) > 1:
		return "poly", false
	case len(claim.Classes) == 1 && claim.Classes[0].Singleton:
		tag = "class"
	case len(claim.Classes) == 1:
		tag = "obj_" + claim.Classes[0].Name
	}
	return tag, kinds != claim.Kinds
}

// IsTag reports whether a word is empty, or a tag that Tag writes or ClaimOfTag reads.
func IsTag(word string) bool {
	return word == "" || word == "poly" || word == "class" || strings.HasPrefix(word, "obj_") || kindOfTag(word) != 0
}

// ClaimOfTag reads a tag. One that it does not know claims nothing.
func ClaimOfTag(env *sigs.Env, tag string, nullable bool) types.Claim {
	var claim types.Claim
	if class, isInstance := strings.CutPrefix(tag, "obj_"); isInstance && !strings.HasSuffix(tag, "_array") {
		if !env.Exists(env.FullPath(class)) {
			class = strings.ReplaceAll(class, "_", "::")
		}
		claim = types.ClaimOf(types.ClassRef{Name: env.FullPath(class)})
	} else {
		claim.Kinds = kindOfTag(tag)
	}
	if nullable && claim.Known() {
		claim.Kinds |= types.Nil
	}
	return claim
}

func kindOfTag(tag string) (kinds types.Kind) {
	switch {
	case strings.HasSuffix(tag, "_array"):
		return types.Array
	case strings.HasSuffix(tag, "_hash"):
		return types.Hash
	case strings.HasSuffix(tag, "_range"):
		return types.Range
	case tag == "strbuf":
		return types.String
	}
	for kind, written := range tags {
		if written == tag {
			kinds |= kind
		}
	}
	return kinds
}
