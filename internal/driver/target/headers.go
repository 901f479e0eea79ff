package target

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/mrbaot/mrbaot/internal/base/cache"
)

// A compiler lists the headers that it found, and not the places where it looked first. So neither its
// list nor rake notices a new header that shadows another. A record stamps those places too.

const headerPattern = "*.{h,hh,hpp,hxx,inc,def}"

// watchHeaders stamps the headers in each directory that is searched, and in the folders of it that
// #include lines name. searched is answer.HeaderDirs, and inputs went into the build in dir.
func (r *record) watchHeaders(searched map[string][]string, inputs []string, dir string) {
	inputDirs := map[string]bool{}
	for _, path := range inputs {
		inputDirs[filepath.Dir(path)] = true
	}
	folders := map[string]bool{".": true, "sys": true} // the system's headers are not among the inputs
	for top := range searched {
		for inputDir := range inputDirs {
			folder, err := filepath.Rel(top, inputDir)
			if err == nil && filepath.IsLocal(folder) {
				folders[folder] = true
			}
		}
	}

	r.HeaderUsers = map[string][]string{}
	for top, users := range searched {
		for folder := range folders {
			if path := filepath.Join(top, folder); !within(path, dir) {
				r.HeaderUsers[path] = append(r.HeaderUsers[path], users...)
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(r.HeaderUsers)) {
		r.Stamps = append(r.Stamps, cache.StampOfMatches(path, headerPattern))
	}
}

// shadowed lists the directories under dir whose objects might now find other headers.
func (r *record) shadowed(dir string) []string {
	var outdated []string
	for _, stamp := range r.Stamps {
		if stamp.Pattern == headerPattern && !stamp.Holds() {
			outdated = append(outdated, r.HeaderUsers[stamp.Path]...)
		}
	}
	return slices.DeleteFunc(outdated, func(path string) bool { return !within(path, dir) })
}
