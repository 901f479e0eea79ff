package cache

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Stamp records the content of a file, the names in a directory, or that a path does not exist.
// Size and time only spare a later check from reading the content again.
type Stamp struct {
	Path     string `json:"path"`
	Pattern  string `json:"pattern,omitempty"` // if it is set, only the paths under Path that match it count
	Size     int64  `json:"size,omitempty"`
	Modified int64  `json:"modified,omitempty"` // Unix nanoseconds
	IsDir    bool   `json:"dir,omitempty"`
	Content  Key    `json:"content,omitempty"` // empty if there is nothing to read
}

// StampOf stamps path as it is now.
func StampOf(path string) Stamp {
	stamp := statStamp(path)
	if stamp.IsDir {
		entries, _ := os.ReadDir(path)
		var names []string
		for _, entry := range entries {
			if !isEditorsFile(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		stamp.Content = KeyOf(names...)
	} else if content, err := os.ReadFile(path); err == nil {
		stamp.Content = KeyOf(string(content))
	}
	return stamp
}

// StampOfMatches stamps the list of the paths under dir that match a glob.
func StampOfMatches(dir, pattern string) Stamp {
	stamp := statStamp(dir)
	names, _ := doublestar.Glob(os.DirFS(dir), strings.TrimSuffix(pattern, "/"), doublestar.WithNoFollow())
	slices.Sort(names)
	stamp.Pattern, stamp.Content = pattern, KeyOf(slices.DeleteFunc(names, isEditorsFile)...)
	return stamp
}

// isEditorsFile reports a file of the kind with which editors come and go.
func isEditorsFile(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~")
}

func statStamp(path string) Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return Stamp{Path: path}
	}
	return Stamp{Path: path, Size: info.Size(), Modified: info.ModTime().UnixNano(), IsDir: info.IsDir()}
}

// Holds reports whether the path still has the stamped content.
func (s Stamp) Holds() bool {
	now := statStamp(s.Path)
	now.Pattern, now.Content = s.Pattern, s.Content
	// A directory's time says nothing of those below it.
	isDeep := strings.Contains(s.Pattern, "/")
	switch {
	case now == s && !isDeep:
		return true
	case s.Pattern != "":
		return StampOfMatches(s.Path, s.Pattern).Content == s.Content
	}
	return StampOf(s.Path).Content == s.Content
}
